"""What training asks of the logits: first to repeat the labels, and then to earn a reward."""

from collections.abc import Callable

import torch
from torch import Tensor

from bimac_bundle.training.examples import Example
from bimac_bundle.training.network import Logits
from bimac_bundle.training.tokens import TOKENS, TRAINED

Objective = Callable[[Example, Logits], Tensor]

SMOOTHING = 0.01
# What a call earns. Refusing what could have been done loses 1, and so a wrong action loses 4 or 7.
RIGHT, REFUSED, WRONG, WRONG_AND_OUTWARD = 1.0, 0.0, -3.0, -6.0
WRONG_BY_TOKEN = [
    REFUSED if name == "none" else WRONG_AND_OUTWARD if name in TRAINED and TRAINED[name].confirms else WRONG
    for name in TOKENS
]
LABELS_BESIDE_REWARD = 0.3  # The reward alone has no gradient where the model is sure and wrong.


def surprise(example: Example, logits: Logits) -> Tensor:
    """Cross-entropy over exactly the options that the device's constraints allow."""
    tokens = logits.tokens.log_softmax(0)
    right = tokens[[TOKENS.index(name) for name in example.tokens]].logsumexp(0)
    return (
        -(1 - SMOOTHING) * right
        - SMOOTHING * tokens[: len(TRAINED)].mean()
        - _all_picks_right(example, logits)
    )


def lost_reward(example: Example, logits: Logits) -> Tensor:
    """The policy gradient, exactly: the calls are few enough to sum over, so none need be sampled."""
    rewards, wrong = torch.tensor(WRONG_BY_TOKEN), torch.tensor(WRONG_BY_TOKEN)
    rights = [TOKENS.index(name) for name in example.tokens]
    rewards[rights] = RIGHT
    # The right skill with a wrong argument is a wrong action too.
    rewards[rights[0]] = torch.lerp(
        wrong[rights[0]], torch.tensor(RIGHT), _all_picks_right(example, logits).exp()
    )
    return LABELS_BESIDE_REWARD * surprise(example, logits) + RIGHT - logits.tokens.softmax(0) @ rewards


def _all_picks_right(example: Example, logits: Logits) -> Tensor:
    """The logarithm of those odds, over the slots that have a label."""
    picks = [
        options.log_softmax(0)[rights].logsumexp(0)
        for (_, rights), options in zip(example.targets, logits.options, strict=True)
        if rights
    ]
    return torch.stack(picks).sum() if picks else torch.zeros(())
