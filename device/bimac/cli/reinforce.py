from argparse import Namespace

from bimac.cli.train import training


def main(options: Namespace) -> None:
    with training(options.output):
        from bimac_bundle.training.reinforcement import reinforce

        reinforce(options.data, options.work, options.adapter, options.output, options.seed, options.steps)
