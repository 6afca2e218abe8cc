"""Encryption, and keys for it. Random keys come from the run's seed, so they keep no real secret."""

from __future__ import annotations

from cfkernel.library.checks import aliases, check_length
from cfkernel.library.crypto._ciphers import Cipher, compatible
from cfkernel.library.crypto.binary import bytes_of, read, to_binary, written
from cfkernel.library.crypto.digests import MACS, unknown_algorithm
from cfkernel.library.registry import builtin
from cfkernel.machine.threads import Thread
from cfkernel.values.casts import is_simple
from cfkernel.values.containers import Value
from cfkernel.values.effects import Reads
from cfkernel.values.errors import ILLEGAL_ARGUMENT, CfmlError


def _cipher(algorithm: str, key: str, vector: Value, iterations: int, precise: bool) -> Cipher:
    return Cipher(algorithm, key, None if vector is None else to_binary(vector), iterations, precise)


def _own_bytes(vector: Value) -> Value:
    """To `encrypt` and `decrypt` a vector that is text means its own bytes. To their binary twins it is Base64."""
    return bytes_of(vector) if is_simple(vector) else vector


@builtin("encrypt", "string.encrypt", reads=Reads.TEXT, shown_as=("IVorSalt",), aliases=aliases(iv="IVorSalt"))
def encrypt(
    thread: Thread,
    string: str,
    key: str,
    algorithm: str = "cfmx_compat",
    encoding: str = "uu",
    iv: Value = None,
    iterations: int = 0,
    precise: bool = True,
) -> str:
    """Encrypts text by "AES", "AES/CBC/PKCS5Padding", "DESede", "Blowfish" and the like. The default is very weak."""
    cipher = _cipher(algorithm, key, _own_bytes(iv), iterations, precise)
    return written(cipher.encrypt(bytes_of(string), thread.random), encoding)


@builtin(
    "decrypt",
    reads=Reads.TEXT,
    shown_as=("encrypted_string", "IVorSalt"),
    aliases=aliases(string="encrypted_string encryptedString", iv="IVorSalt Salt"),
)
def decrypt(
    string: str,
    key: str,
    algorithm: str = "cfmx_compat",
    encoding: str = "uu",
    iv: Value = None,
    iterations: int = 0,
    precise: bool = True,
) -> str:
    """Undoes `encrypt`, given the same key, algorithm and encoding."""
    cipher = _cipher(algorithm, key, _own_bytes(iv), iterations, precise)
    return cipher.decrypt(read(string, encoding)).decode(errors="replace")


@builtin("encryptBinary", reads=Reads.TEXT, shown_as=("IVorSalt",), aliases=aliases(iv="IVorSalt"), left_out={"iv": ""})
def encrypt_binary(
    thread: Thread,
    bytes_: Value,
    key: str,
    algorithm: str = "cfmx_compat",
    iv: Value = None,
    iterations: int = 0,
    precise: bool = True,
) -> bytes:
    """Encrypts binary data, as `encrypt` does text."""
    data = _cipher(algorithm, key, iv, iterations, precise).encrypt(to_binary(bytes_), thread.random)
    check_length(len(data))
    return data


@builtin(
    "decryptBinary",
    reads=Reads.TEXT,
    shown_as=("IVorSalt",),
    aliases=aliases(binaryData="input", iv="IVorSalt Salt prefix"),
    left_out={"iv": ""},
)
def decrypt_binary(
    binary_data: Value,
    key: str,
    algorithm: str = "cfmx_compat",
    iv: Value = None,
    iterations: int = 0,
    precise: bool = True,
) -> bytes:
    """Undoes `encryptBinary`."""
    return _cipher(algorithm, key, iv, iterations, precise).decrypt(to_binary(binary_data))


@builtin("cfusion_encrypt")
def old_encrypt(string: str, key: str) -> str:
    """Scrambles text with the default cipher of `encrypt`, in hexadecimal."""
    return written(compatible(bytes_of(string), key), "hex")


@builtin("cfusion_decrypt")
def old_decrypt(string: str, key: str) -> str:
    """Undoes `cfusion_encrypt`."""
    return compatible(read(string, "hex"), key).decode(errors="replace")


_ANY_SIZE = range(40, 2**31)
# The bytes of a key by default, the bits that may be asked for, and Java's words for any others.
_KEYS: dict[str, tuple[int, range, str]] = {
    "AES": (32, range(128, 257, 64), "Wrong keysize: must be equal to 128, 192 or 256"),
    "DES": (8, range(56, 57), "Wrong keysize: must be equal to 56"),
    "DESede": (24, range(112, 169, 56), "Wrong keysize: must be equal to 112 or 168"),
    "Blowfish": (16, range(32, 449, 8), "Keysize must be multiple of 8, and can only range from 32 to 448 (inclusive)"),
    "RC2": (16, range(40, 1025), "Key length for RC2 must be between 40 and 1024 bits"),
    "ARCFOUR": (16, range(40, 1025), "Key length for ARCFOUR must be between 40 and 1024 bits"),
    "ChaCha20": (32, range(256, 257), "Key length for ChaCha20 must be 256 bits"),
    **{
        name: (int(name[-3:]) // 8 if name[-3:].isdigit() else 64, _ANY_SIZE, "Key length must be at least 40 bits")
        for name in MACS
    },
}


@builtin("generateSecretKey")
def generate_secret_key(thread: Thread, algorithm: str, key_size: int = 0) -> str:
    """Gives a key for a cipher such as "AES", in Base64. The run's seed decides it, so it is only for practice."""
    wanted = {"rc4": "arcfour", "tripledes": "desede"}.get(algorithm.lower(), algorithm.lower())
    name = next((name for name in _KEYS if name.lower() == wanted), None)
    if name is None:
        raise unknown_algorithm("GenerateSecretKey", algorithm, tuple(_KEYS))
    size, allowed, rule = _KEYS[name]
    if key_size > 0 and key_size not in allowed:
        raise CfmlError(rule, "java.security.InvalidParameterException")
    if key_size > 0 and not name.startswith("DES"):
        size = -(-key_size // 8)
    check_length(size)
    return written(thread.random.randbytes(size), "base64")


@builtin("generate3DesKey")
def generate_triple_des_key(thread: Thread, input_: str | None = None) -> str:
    """Gives a key for "DESede": the bytes of `input` in Base64, or else a random one."""
    if input_ == "":
        raise CfmlError("Empty key", ILLEGAL_ARGUMENT)
    return generate_secret_key(thread, "DESede") if input_ is None else written(bytes_of(input_), "base64")
