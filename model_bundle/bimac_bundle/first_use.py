"""Opens the bundle, and builds it first if there is none for this version."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bimac.agent.assistant import Assistant
from bimac.agent.home import Home
from bimac.errors import OutdatedBundleError
from bimac.models.bundle import SHIPPED_ADAPTER, Bundle, is_unbuilt
from bimac.models.engine import Engine
from bimac.settings import bundle_folder


def open_engine() -> Engine:
    folder = bundle_folder()
    if not (is_first := is_unbuilt(folder)):
        with suppress(OutdatedBundleError):
            return Engine(Bundle.open(folder))
    from bimac_bundle.build import build_bundle  # It imports onnx, which takes a while.

    print(f"Building the model bundle in {folder}. This happens once.", file=sys.stderr)
    return Engine(build_bundle(folder, SHIPPED_ADAPTER, replace=not is_first))


@contextmanager
def guest_assistant() -> Iterator[Assistant]:
    """One with none of the owner's data or accounts, and no web search."""
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        home.settings.change({"search.wikipedia_url": ""})
        yield Assistant(open_engine(), home)
