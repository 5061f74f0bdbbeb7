"""A bundle: a folder of graphs, tables and tokenizers, and the manifest that vouches for them."""

import hashlib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Self

import msgspec
import xxhash
from tokenizers import Tokenizer

from bimac.errors import BundleError, OutdatedBundleError
from bimac.language import Language

FORMAT = 6  # Raise it whenever the builder writes anything differently.
SHIPPED_ADAPTER = Path(str(files("bimac_adapter") / "adapter.safetensors"))
MANIFEST = "manifest.json"
REBUILD = "run `bimac bundle build`"


class Versioned(msgspec.Struct, frozen=True):
    """The part of a manifest that every format shares."""

    bimac_bundle_format: int


class Manifest(Versioned, frozen=True):
    adapter: str
    """The digest of the one that it was built with."""
    sources: dict[str, str]
    """Hub repository to revision."""
    parameters: dict[str, int]
    voices: list[Language]
    files: dict[str, str]
    """File name to XXH3-128 digest."""


def digest(file: Path) -> str:
    """XXH3 keeps up with the disk on a Pi 4, which has no SHA instructions."""
    with file.open("rb", buffering=0) as stream:
        return hashlib.file_digest(stream, xxhash.xxh3_128).hexdigest()


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path, adapter: Path = SHIPPED_ADAPTER) -> Self:
        """Check the format, the adapter and every file."""
        manifest = _read_manifest(folder)
        if manifest.adapter != digest(adapter):
            raise OutdatedBundleError(
                f"the bundle in {folder} was built for another version of bimac; {REBUILD}"
            )
        for name, expected in manifest.files.items():
            if not (folder / name).is_file():
                raise BundleError(f"{folder / name} is missing from the bundle; {REBUILD}")
            if digest(folder / name) != expected:
                raise BundleError(f"{folder / name} is damaged; {REBUILD}")
        return cls(folder, manifest)

    def file(self, name: str) -> Path:
        if name not in self.manifest.files:
            raise BundleError(f"{self.folder / MANIFEST} does not list {name}; {REBUILD}")
        return self.folder / name

    def tokenizer(self, model: str) -> Tokenizer:
        tokenizer: Tokenizer = Tokenizer.from_file(str(self.file(f"{model}.tokenizer.json")))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        # A request that spells out a control token is still only text.
        tokenizer.encode_special_tokens = True
        return tokenizer


def is_unbuilt(folder: Path) -> bool:
    return not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))


def _read_manifest(folder: Path) -> Manifest:
    file = folder / MANIFEST
    if is_unbuilt(folder):
        raise BundleError(f"there is no model bundle in {folder}; {REBUILD}")
    if not file.is_file():
        raise BundleError(f"{file} is missing, so {folder} is not a whole bundle; {REBUILD}")
    try:
        found = msgspec.json.decode(file.read_bytes(), type=Versioned).bimac_bundle_format
        if found != FORMAT:
            kind = OutdatedBundleError if found < FORMAT else BundleError
            raise kind(f"{file} has format {found}, and this bimac reads format {FORMAT}; {REBUILD}")
        return msgspec.json.decode(file.read_bytes(), type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BundleError(f"{file} is damaged ({error}); {REBUILD}") from error
