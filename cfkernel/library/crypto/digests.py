"""Hashes, signatures, and keys derived from a password."""

from __future__ import annotations

import hashlib
import hmac
import re
from functools import cache

from cfkernel.library.checks import aliases, check_length, invalid_argument
from cfkernel.library.crypto.binary import bytes_of, written
from cfkernel.library.native import native_module, not_in_browser
from cfkernel.library.registry import builtin
from cfkernel.library.text import _charsets
from cfkernel.messages import Words, say
from cfkernel.values.casts import to_string
from cfkernel.values.containers import Value
from cfkernel.values.effects import Reads
from cfkernel.values.errors import ILLEGAL_ARGUMENT, CfmlError, Refusal

ROUND_LIMIT = 2_000_000

_SHA2 = ("SHA1", "SHA224", "SHA256", "SHA384", "SHA512", "SHA512/224", "SHA512/256")
_DIGESTS = ("MD5", *_SHA2, "SHA3-224", "SHA3-256", "SHA3-384", "SHA3-512")
MACS = tuple(f"Hmac{name}" for name in _DIGESTS)
_DERIVATIONS = tuple(f"PBKDF2WithHmac{name}" for name in _SHA2)
_64_BITS = 2**64 - 1


def unknown_algorithm(function: str, algorithm: str, known: tuple[str, ...]) -> CfmlError:
    reason = f"The alogrithm [{algorithm}] is not supported. Supported algorithms are [ {', '.join(known)} ]"
    return invalid_argument(function, 1, "algorithm", reason)


def _python_name(name: str) -> str:
    return re.sub("[-/]", "_", name.lower())


def _after_hmac(function: str, algorithm: str, known: tuple[str, ...]) -> str:
    """The digest that a name such as HmacSHA256 ends with."""
    if algorithm.lower() not in map(str.lower, known):
        raise unknown_algorithm(function, algorithm, known)
    return _python_name(algorithm.lower().partition("hmac")[2])


def digest_name(algorithm: str) -> str:
    given = algorithm.strip().lower() if algorithm else "md5"
    name = {"cfmx_compat": "md5", "sha": "sha1"}.get(given, given.replace("sha-", "sha", 1))
    if name.upper() not in (*_DIGESTS, "MD2"):
        error = "java.security.NoSuchAlgorithmException"
        raise CfmlError(f"{given} MessageDigest not available", error, hint=say("hint.hash"))
    return _python_name(name)


def _available(name: str) -> str:
    if name not in hashlib.algorithms_available:
        raise not_in_browser(name.upper().replace("SHA512_", "SHA-512/"))
    return name


def digest_of(name: str, data: bytes) -> bytes:
    if name == "md2":
        return bytes(native_module("Crypto.Hash.MD2", "MD2").new(data).digest())
    return hashlib.new(_available(name), data, usedforsecurity=False).digest()


def check_rounds(rounds: int) -> None:
    if rounds > ROUND_LIMIT:
        raise Refusal(Words("refusal.hash.rounds", limit=ROUND_LIMIT), "limit")


@cache
def _quick_table() -> list[int]:
    """Every 31st number of a xorshift sequence."""
    numbers = [0x544B2FBACAAF1684]
    while len(numbers) <= 256 * 31:
        number = numbers[-1] ^ numbers[-1] >> 7
        number ^= number << 11 & _64_BITS
        numbers.append(number ^ number >> 10)
    return numbers[31::31]


def _quick_hash(text: str) -> str:
    """The 64-bit string hash of Numerical Recipes, without its sign."""
    table, state = _quick_table(), 0xBB40E64DA205B064
    for byte in text.encode("utf-16-le", "surrogatepass"):
        state = state * 7664345821815920749 & _64_BITS ^ table[byte]
    return f"{min(state, 2**64 - state):x}"


@builtin("hash", "string.hash", reads=Reads.TEXT, aliases=aliases(input="string"))
def digest(input_: Value, algorithm: str = "MD5", encoding: str = "utf-8", num_iterations: int = 1) -> str:
    """Gives a digest of text or binary data in hexadecimal, by MD5, SHA-1, SHA-256, SHA-512, SHA3-256 and the like."""
    if algorithm.strip().lower() == "quick":
        if num_iterations > 1:
            reason = "because this algorithm has no security in mind"
            raise CfmlError(f"for algorithm [quick], argument [numIterations] makes no sense, {reason}")
        return _quick_hash(to_string(input_))
    data, name = bytes_of(input_, encoding), digest_name(algorithm)
    check_rounds(num_iterations)
    for _ in range(max(num_iterations, 1)):
        data = digest_of(name, data)
    return data.hex().upper()


@builtin("hash40", reads=Reads.TEXT)
def old_digest(input_: Value, algorithm: str = "MD5", encoding: str = "utf-8", num_iterations: int = 1) -> str:
    """An older `hash`, which repeats the input `numIterations` times, and digests that once."""
    plain_md5 = num_iterations == 1 and algorithm.strip().lower() in ("", "md5", "cfmx_compat")
    data = bytes_of(input_, "utf-8" if plain_md5 else encoding)
    check_length(len(data) * num_iterations)
    return digest_of(digest_name(algorithm), data * num_iterations).hex().upper()


@builtin("hmac", reads=Reads.TEXT, aliases=aliases(encoding="charset"))
def keyed_digest(message: Value, key: Value, algorithm: str = "HmacMD5", encoding: str = "utf-8") -> str:
    """Signs a message with a key, in hexadecimal, by HmacMD5, HmacSHA1, HmacSHA256, HmacSHA512 and the like."""
    signed, secret = (bytes_of(each, encoding.strip(), _charsets.UNKNOWN_CHARSET) for each in (message, key))
    if algorithm.lower().startswith("sslmac"):
        raise Refusal(Words("refusal.hmac", name=algorithm), hint=say("hint.hmac"))
    if not secret:
        raise CfmlError("Empty key", ILLEGAL_ARGUMENT)
    name = _after_hmac("HMAC", algorithm.strip() or "HmacMD5", MACS)
    return hmac.digest(secret, signed, _available(name)).hex().upper()


def _pbkdf2(name: str, password: bytes, salt: bytes, iterations: int, size: int) -> bytes:
    """For a Python with no OpenSSL, as in a browser."""
    key, blocks = bytearray(), 0
    while len(key) < size:
        blocks += 1
        link, mixed = salt + blocks.to_bytes(4), 0
        for _ in range(iterations):
            link = hmac.digest(password, link, name)
            mixed ^= int.from_bytes(link)
        key += mixed.to_bytes(len(link))
    return bytes(key[:size])


@builtin("generatePBKDFKey")
def derived_key(algorithm: str, passphrase: str, salt: str, iterations: int = 4096, key_size: int = 128) -> str:
    """Derives a key of `keySize` bits from a password, in Base64, by PBKDF2WithHmacSHA256 or the like."""
    name = _after_hmac("GeneratePBKDFKey", algorithm.strip(), _DERIVATIONS)
    if not salt:
        raise CfmlError("the salt parameter must not be empty", ILLEGAL_ARGUMENT)
    if iterations < 1 or key_size < 1:
        raise CfmlError(f"invalid {'iterationCount' if iterations < 1 else 'keyLength'} value", ILLEGAL_ARGUMENT)
    size = key_size // 8
    check_rounds(iterations * -(-size // len(digest_of(name, b""))))
    derive = getattr(hashlib, "pbkdf2_hmac", _pbkdf2)
    key = derive(name, bytes_of(passphrase), bytes_of(salt), iterations, size) if size else b""
    return written(key, "base64")
