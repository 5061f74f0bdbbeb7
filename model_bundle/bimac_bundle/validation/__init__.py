"""Model-written cases for `bimac eval`, in wordings that training never sees.

`requests.jsonl` is for choosing thresholds. `plans.jsonl` is only for measuring.
"""

from pathlib import Path

from bimac_bundle.evaluation.cases import read_cases

FILES = sorted(Path(__file__).parent.glob("*.jsonl"))


def texts(language: str) -> list[str]:
    return [case.text for file in FILES for case in read_cases(file) if case.language == language]
