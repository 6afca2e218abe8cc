"""The ciphers behind `encrypt`: CFML's own, and Java's, which come from PyCryptodome."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

from cfkernel.library.crypto.binary import bytes_of, from_base64
from cfkernel.library.crypto.digests import check_rounds
from cfkernel.library.native import native_module
from cfkernel.messages import Words, say
from cfkernel.values.errors import ILLEGAL_ARGUMENT, OUT_OF_ARRAY_BOUNDS, CfmlError, Refusal
from cfkernel.values.text import units

_BLOCK_SIZE = "javax.crypto.IllegalBlockSizeException"
_BAD_PARAMETER = "java.security.InvalidAlgorithmParameterException"
_BAD_KEY = "java.security.InvalidKeyException"


class _Register:
    """A 32-bit shift register of CFMX_COMPAT. An even one is halved; an odd one has bits flipped and set instead."""

    def __init__(self, state: int, flipped: int, width: int) -> None:
        self.state, self.flipped, self.low = state, flipped, 2**width - 1

    def step(self) -> int:
        bit = self.state & 1
        self.state = (self.state ^ self.flipped) | (0xFFFFFFFF - self.low) if bit else self.state >> 1 & self.low
        return bit


def _key_stream(key: str) -> Iterator[int]:
    """One register chooses which of two others moves. Only the fifth to eighth characters of the key count."""
    seed = 0
    for character in (units(key[:8]) * 8)[4:8]:
        seed = (seed << 8 | ord(character)) & 0xFFFFFFFF
    chooser = _Register(seed or 0x13579BDF, 0x40000031, 31)
    pair = _Register(seed or 0xFDB97531, 0x08000001, 28), _Register(seed or 0x2468ACE0, 0x20000010, 30)
    while True:
        bits, byte = [register.state & 1 for register in pair], 0
        for _ in range(8):
            chosen = chooser.step()
            bits[chosen] = pair[chosen].step()
            byte = byte << 1 | bits[0] ^ bits[1]
        yield byte


def compatible(data: bytes, key: str) -> bytes:
    """CFMX_COMPAT, which undoes itself."""
    return bytes(map(int.__xor__, data, _key_stream(key)))


class _Kind(NamedTuple):
    """`padded_to`: the size of key that Lucee makes from a short password, or 0 where it makes none."""

    module: str
    block: int
    key_sizes: range
    padded_to: int = 0


_KINDS = {
    "AES": _Kind("AES", 16, range(16, 33, 8), 16),
    "DES": _Kind("DES", 8, range(8, 9), 8),
    "DESEDE": _Kind("DES3", 8, range(16, 25, 8), 24),
    "TRIPLEDES": _Kind("DES3", 8, range(24, 25)),
    "BLOWFISH": _Kind("Blowfish", 8, range(4, 57), 16),
    "RC2": _Kind("ARC2", 8, range(5, 129)),
    "RC4": _Kind("ARC4", 0, range(5, 129)),
    "ARCFOUR": _Kind("ARC4", 0, range(5, 129)),
}
_PASSWORD_BASED = "PBEWITHMD5ANDDES"
_ONLY_ON_LUCEE = re.compile(
    r"PBEWITH.*|RSA.*|CHACHA20.*|(AES|DESEDE)(_|WRAP).*|\w+/(PCBC|CTS|KWP?|[CO]FB\d+)/.*|.*/ISO10126PADDING"
)


def _key_bytes(key: str, name: str, precise: bool) -> bytes:
    kind = _KINDS[name.upper()]
    if not kind.padded_to:
        secret = from_base64(key * 2 if len(key) == 4 and kind.module != "DES3" else key, precise)
        if not secret:
            raise CfmlError("Empty key", ILLEGAL_ARGUMENT)
        return secret
    try:
        if len(key) >= 8:
            secret = from_base64(key, precise)
            if len(secret) in kind.key_sizes:
                return secret
            message = f"Invalid key length for {name}: {len(secret)} bytes"
            raise CfmlError(message, "java.lang.RuntimeException", hint=say("hint.cipher.key", algorithm=name))
    except CfmlError:
        if precise:
            raise
    return bytes_of(key)[: kind.padded_to].ljust(kind.padded_to, b"\0")


def _engine(kind: _Kind, key: bytes, mode: str, vector: bytes) -> Any:
    name = kind.module
    if len(key) not in kind.key_sizes or (name == "DES3" and len(key) != 24):
        raise CfmlError("Wrong key size", _BAD_KEY)
    if name == "DES3":
        # Java takes a key in which two parts cancel out, leaving plain DES. PyCryptodome wants that spelled out.
        first, middle, last = (bytes(byte | 1 for byte in key[at : at + 8]) for at in (0, 8, 16))
        name, key = ("DES", last) if first == middle else ("DES", first) if middle == last else (name, key)
    module = native_module(f"Crypto.Cipher.{name}", kind.module)
    if not kind.block:
        return module.new(key)
    if mode == "GCM":
        raise CfmlError("AlgorithmParameterSpec not of GCMParameterSpec", _BAD_PARAMETER)
    if mode != "ECB" and len(vector) != kind.block:
        raise CfmlError(f"Wrong IV length: must be {kind.block} bytes long", _BAD_PARAMETER)
    options: dict[str, dict[str, Any]] = {
        "ECB": {},
        "CFB": {"iv": vector, "segment_size": kind.block * 8},
        "CTR": {"nonce": b"", "initial_value": vector},
    }
    strength = {"effective_keylen": len(key) * 8} if name == "ARC2" else {}
    return module.new(key, getattr(module, f"MODE_{mode}"), **options.get(mode, {"iv": vector}), **strength)


def _parts(algorithm: str) -> tuple[str, str, bool]:
    """Its name, its mode, and whether it pads."""
    if algorithm.upper() == _PASSWORD_BASED:
        return "DES", "CBC", True
    if _ONLY_ON_LUCEE.fullmatch(algorithm.upper()):
        raise Refusal(Words("refusal.cipher", name=algorithm), hint=say("hint.cipher"))
    name, *rest = algorithm.split("/")
    missing = "java.security.NoSuchAlgorithmException"
    if len(rest) not in (0, 2):
        raise CfmlError(f"Invalid transformation format:{algorithm}", missing, hint=say("hint.cipher"))
    kind = _KINDS.get(name.upper())
    mode, padding = map(str.upper, rest or ("ECB", "PKCS5Padding" if kind and kind.block else "NoPadding"))
    modes = {"PKCS5PADDING": ("ECB", "CBC", "CFB", "OFB"), "NOPADDING": ("ECB", "CBC", "CFB", "OFB", "CTR", "GCM")}
    if not kind or mode not in modes.get(padding, ()) or (not kind.block and (mode, padding) != ("ECB", "NOPADDING")):
        raise CfmlError(f"Cannot find any provider supporting {algorithm}", missing, hint=say("hint.cipher"))
    return name, mode, padding != "NOPADDING"


def _from_password(password: str, salt: bytes, iterations: int) -> tuple[bytes, bytes]:
    """A key and a vector, by PBKDF1."""
    if len(salt) != 8:
        raise CfmlError("Salt must be 8 bytes long", _BAD_PARAMETER)
    check_rounds(iterations)
    digest = bytes_of(password) + salt
    for _ in range(iterations if iterations > 0 else 1000):
        digest = hashlib.md5(digest, usedforsecurity=False).digest()
    return digest[:8], digest[8:]


class Cipher(NamedTuple):
    """With no `vector`, a mode that needs one draws it at random, and sends it ahead of the data."""

    algorithm: str
    key: str
    vector: bytes | None
    iterations: int
    precise: bool

    @property
    def _is_compatible(self) -> bool:
        return self.algorithm.strip().lower() in ("", "cfmx_compat")

    def _started(self, name: str, mode: str, vector: bytes) -> Any:
        if self.algorithm.upper() == _PASSWORD_BASED:
            key, vector = _from_password(self.key, vector, self.iterations)
        else:
            key = _key_bytes(self.key, name, self.precise)
        return _engine(_KINDS[name.upper()], key, mode, vector)

    def encrypt(self, data: bytes, random: Random) -> bytes:
        if self._is_compatible:
            return compatible(data, self.key)
        name, mode, pads = _parts(self.algorithm)
        block = _KINDS[name.upper()].block
        ahead = random.randbytes(block) if self.vector is None and mode != "ECB" else b""
        engine = self._started(name, mode, self.vector or ahead)
        if block and not pads and mode in ("ECB", "CBC") and len(data) % block:
            raise CfmlError(f"Input length not multiple of {block} bytes", _BLOCK_SIZE)
        from Crypto.Util.Padding import pad

        return ahead + bytes(engine.encrypt(pad(data, block) if pads else data))

    def decrypt(self, data: bytes) -> bytes:
        if self._is_compatible:
            return compatible(data, self.key)
        name, mode, pads = _parts(self.algorithm)
        block = _KINDS[name.upper()].block
        ahead = block if self.vector is None and mode != "ECB" else 0
        if len(data) < ahead:
            message = f"arraycopy: last source index {ahead} out of bounds for byte[{len(data)}]"
            raise CfmlError(message, OUT_OF_ARRAY_BOUNDS)
        engine, data = self._started(name, mode, self.vector or data[:ahead]), data[ahead:]
        if block and (pads or mode in ("ECB", "CBC")) and len(data) % block:
            raise CfmlError(f"Input length must be multiple of {block} when decrypting with padded cipher", _BLOCK_SIZE)
        from Crypto.Util.Padding import unpad

        try:
            return bytes(unpad(engine.decrypt(data), block) if pads and data else engine.decrypt(data))
        except ValueError:
            # verbatim: Java's message.
            cause = "Such issues can arise if a bad key is used during decryption."
            message = f"Given final block not properly padded. {cause}"
            raise CfmlError(message, "javax.crypto.BadPaddingException") from None
