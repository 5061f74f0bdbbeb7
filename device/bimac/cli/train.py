from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from bimac.errors import BimacError


def main(options: Namespace) -> None:
    with training(options.output):
        from bimac_bundle.training.run import train
        from bimac_bundle.training.trainer import Plan

        train(options.data, options.work, options.output, Plan(options.seed, options.steps))


@contextmanager
def training(output: Path) -> Iterator[None]:
    if not find_spec("torch"):
        raise BimacError("training needs torch; install the train extra")
    try:
        yield
    except FileNotFoundError as error:
        raise BimacError(f"training needs {error.filename or error}, which does not exist") from error
    print(f"Wrote {output}.")
