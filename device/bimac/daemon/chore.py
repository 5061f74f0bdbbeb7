"""Work that is repeated in the background."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext

from bimac.errors import BimacError

log = logging.getLogger(__name__)

PAUSE_AFTER_FAILURE_SECONDS = 30


@contextmanager
def repeating(name: str, seconds: float, work: Callable[[], object]) -> Iterator[None]:
    """A failure is logged, and the work goes on."""
    over = threading.Event()

    def repeat() -> None:
        pause = 0.0
        while not over.wait(pause):
            try:
                work()
                pause = seconds
            except Exception as error:
                log.error("%s: %s", name, error, exc_info=not isinstance(error, BimacError))
                pause = PAUSE_AFTER_FAILURE_SECONDS

    thread = threading.Thread(target=repeat, name=name, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join(5)  # Each chore is safe to cut off.


@contextmanager
def as_soon_as_possible(
    name: str, seconds: float, part: Callable[[], AbstractContextManager[object]]
) -> Iterator[None]:
    """Enter `part` now, or else whenever what stopped it has gone."""
    complaint: str | None = ""

    def enter() -> None:
        nonlocal complaint
        try:
            if complaint is not None:
                stack.enter_context(part())
                complaint = None
        except BimacError as error:
            if complaint != (complaint := str(error)):
                log.error("%s: %s", name, error)

    with ExitStack() as stack:
        enter()
        with nullcontext() if complaint is None else repeating(name, seconds, enter):
            yield
