"""Each job imports only what it needs: the builder is slow to load, and training needs torch."""

from argparse import Namespace
from importlib.util import find_spec

from bimac.errors import BimacError
from bimac.models.bundle import SHIPPED_ADAPTER, Bundle
from bimac.settings import bundle_folder


def main(options: Namespace) -> None:
    if options.job == "check":
        print(f"{Bundle.open(bundle_folder()).folder} is whole, and made for this version.")
    elif options.job == "build":
        from bimac_bundle.build import build_bundle

        parameters = build_bundle(bundle_folder(), SHIPPED_ADAPTER).manifest.parameters
        print(f"Built {bundle_folder().resolve()}: {sum(parameters.values()) / 1e6:.0f} million parameters.")
    else:
        _train(options)


def _train(options: Namespace) -> None:
    if not find_spec("torch"):
        raise BimacError("training needs torch; install the train extra")
    from bimac_bundle.training.run import train

    try:
        train(options.data, options.voices, options.work, options.output, options.seed, options.length)
    except FileNotFoundError as error:
        raise BimacError(f"training needs {error.filename or error}, which does not exist") from error
    print(f"Wrote {options.output}.")
