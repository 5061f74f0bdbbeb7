"""Names what a bundle is built from, so that a stale one is noticed without building anything."""

from importlib.resources import files
from pathlib import Path

import xxhash

from bimac.models.bundle import digest

SHIPPED_ADAPTER = Path(str(files("bimac_adapter") / "adapter.safetensors"))


def recipe(adapter: Path = SHIPPED_ADAPTER) -> str:
    """A digest of the adapter, the pinned revisions and the code that writes the graphs."""
    package = Path(__file__).parent
    inputs = [
        adapter,
        package / "sources.py",
        package / "dictionary.py",
        *sorted((package / "graphs").glob("*.py")),
    ]
    return xxhash.xxh3_128_hexdigest("".join(map(digest, inputs)).encode())
