"""Model-written cases for `bimac eval`, in wordings that training never sees.

`requests.jsonl` is for choosing thresholds. `plans.jsonl` is only for measuring.
"""

from pathlib import Path

FILES = sorted(Path(__file__).parent.glob("*.jsonl"))
