"""The part of an export that only a passphrase opens."""

import os
import unicodedata

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from bimac.backup.archive import Row
from bimac.errors import DataError


class Secrets(msgspec.Struct, frozen=True):
    settings: bytes
    """The whole file, since a comment may hold a password too."""
    phones: list[Row]
    tls: dict[str, bytes]


class Sealed(msgspec.Struct, frozen=True):
    salt: bytes
    nonce: bytes
    data: bytes


def seal(secrets: Secrets, passphrase: str) -> bytes:
    salt, nonce = os.urandom(16), os.urandom(12)
    data = _cipher(passphrase, salt).encrypt(nonce, msgspec.json.encode(secrets), None)
    return msgspec.json.encode(Sealed(salt, nonce, data))


def unseal(file: bytes, passphrase: str) -> Secrets:
    sealed = msgspec.json.decode(file, type=Sealed)
    try:
        data = _cipher(passphrase, sealed.salt).decrypt(sealed.nonce, sealed.data, None)
    except InvalidTag:
        raise DataError("that is not this export's passphrase", "口令不对", "passphrase") from None
    return msgspec.json.decode(data, type=Secrets)


def _cipher(passphrase: str, salt: bytes) -> AESGCM:
    """A Chinese keyboard may type the same passphrase in full-width letters. It takes 32 MB."""
    typed = unicodedata.normalize("NFKC", passphrase).encode(errors="surrogateescape")
    return AESGCM(Scrypt(salt, length=32, n=2**15, r=8, p=3).derive(typed))
