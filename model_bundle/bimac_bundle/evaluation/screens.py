"""Each screen's processor time in a home with a few things, and in one with very many.

python -m bimac_bundle.evaluation.screens
"""

import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bimac.agent.assistant import Assistant
from bimac.agent.home import Home
from bimac.daemon.remote import Remote
from bimac.page import PLACES, create_app
from bimac_bundle.evaluation.crowded import FEW, MANY, Size, compare, fill
from bimac_bundle.first_use import open_engine

ROUNDS = 7
LONG = ("notes", "register", "routines", "contacts")
SCREENS = [
    *(f"/{screen}" for screens in PLACES.values() for screen in screens),
    *(f"/{screen}?{query}" for screen in LONG for query in ("page=9999", "q=ba+lo")),
    *("/notes/1", "/routines/1", "/contacts/1", "/lessons/new", "/settings/email"),
]


def measure(size: Size) -> dict[str, float]:
    """Milliseconds, as the median of some rounds."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as models:
        fill(home := Home(Path(folder)), size)
        phone = create_app(home, Remote(lambda: Assistant(open_engine(), home), models)).test_client()
        phone.post("/pair", data={"code": home.store.phones.new_code()})

        def load(screen: str) -> float:
            start = time.process_time()
            if (status := phone.get(screen).status_code) != 200:
                raise RuntimeError(f"{screen} gave {status}")
            return (time.process_time() - start) * 1000

        return {screen: statistics.median(load(screen) for _ in range(ROUNDS)) for screen in SCREENS}


def main() -> int:
    return compare("screen", measure(FEW), measure(MANY))


if __name__ == "__main__":
    sys.exit(main())
