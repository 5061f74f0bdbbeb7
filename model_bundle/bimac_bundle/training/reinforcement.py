"""The paper's fourth stage, by rejection sampling.

Real requests have a skill and no labelled arguments. The adapter samples calls for them. Those that run in
the sandbox and satisfy the judge, if it can read them, are trained on, among the usual examples.
"""

import random
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import safetensors.torch
from tqdm import tqdm

from bimac.agent.deciding.constraints import slots
from bimac.agent.deciding.decider import Decider
from bimac.models.engine import Engine
from bimac.parsing.words import Words
from bimac_bundle.build import build_bundle
from bimac_bundle.training.examples import Example, Examples, RealRequest
from bimac_bundle.training.glances import Glimpse
from bimac_bundle.training.judge import ACCEPTS, Judge, measure
from bimac_bundle.training.parameters import save_adapter
from bimac_bundle.training.run import fastest_precision, load_examples, prepare
from bimac_bundle.training.sandbox import Sandbox
from bimac_bundle.training.tokens import TRAINED
from bimac_bundle.training.trainer import LEARNING_RATES, Plan, Trainer

REQUESTS, REQUESTS_A_PHOTO, SAMPLES = 600, 20, 4
TEMPERATURE = 1.5
KEPT_SHARE, PACE = 0.3, 0.15


def reinforce(data: Path, work: Path, adapter: Path, output: Path, seed: int, steps: int) -> None:
    backbone, rng = prepare(work, seed), random.Random(f"{seed}/reinforce")
    engine = Engine(build_bundle(work / "bundle", adapter))
    examples, judge = load_examples(data, work, engine, seed), Judge(fastest_precision())
    for name, share in measure(judge, examples, rng).items():
        print(f"judge, {name}: {share:.0%}")
    with tempfile.TemporaryDirectory() as home:
        sampler = Sampler(
            decider := Decider(engine), Sandbox(engine, Path(home)), judge, np.random.default_rng(seed)
        )
        kept = [
            example for pair in tqdm(_requests(examples, rng), "Sampling") for example in sampler.kept(*pair)
        ]
    print("samples:", dict(sampler.fates))
    if not kept:
        raise RuntimeError("no sample was kept")

    def draw(rng: random.Random) -> Example:
        return rng.choice(kept) if rng.random() < KEPT_SHARE else examples.draw(rng)

    tensors = safetensors.torch.load_file(adapter)
    trained = {
        name: value.float().requires_grad_()
        for name, value in tensors.items()
        if name.split(".")[0] in LEARNING_RATES
    }
    plan = Plan(seed + 1, steps, pace=PACE)
    Trainer(backbone, decider.prompter, trained).run(draw, plan, work / "reinforced.pt")
    save_adapter(tensors | trained, output)


class Sampler:
    def __init__(self, decider: Decider, sandbox: Sandbox, judge: Judge, rng: np.random.Generator) -> None:
        self._decider, self._sandbox, self._judge, self._rng = decider, sandbox, judge, rng
        self.fates: Counter[str] = Counter()

    def kept(self, request: RealRequest, glimpse: Glimpse) -> Iterator[Example]:
        """A call that is drawn twice is kept twice, so the adapter's own confidence still counts."""
        decider, skill = self._decider, TRAINED[request.skill]
        reading = decider.read(request.text, glimpse.sight)
        skill_logits, scored = decider.opinions(reading).model, decider.score(reading, skill)
        for _ in range(SAMPLES):
            noisy = {name: (slot, self._perturbed(logits)) for name, (slot, logits) in scored.items()}
            picks = [(slot, int(logits.argmax())) for slot, logits in noisy.values()]
            if list(TRAINED)[int(self._perturbed(skill_logits).argmax())] != skill.name:
                self.fates["wrong skill"] += 1
            elif not self._sandbox.runs(decider.fill(reading, skill, noisy), glimpse.sight):
                self.fates["did not run"] += 1
            elif request.lang == "en" and any(
                self._judge.on_pick(reading.words, *pick) < ACCEPTS for pick in picks
            ):
                self.fates["refused by the judge"] += 1
            else:
                self.fates["kept"] += 1
                yield Example(reading.words, glimpse, skill.name, skill.name, picks)

    def _perturbed(self, logits: np.ndarray) -> np.ndarray:
        """With Gumbel noise, the largest is a sample from their softmax."""
        return np.asarray(logits / TEMPERATURE + self._rng.gumbel(size=len(logits)), np.float32)


def _requests(examples: Examples, rng: random.Random) -> Sequence[tuple[RealRequest, Glimpse]]:
    """Those with something to point at. Neighbours share a photo, which is slow to change."""
    pointing = [
        request
        for request in examples.real
        if any(slots(argument, Words.of(request.text)) for argument in TRAINED[request.skill].arguments)
    ]
    drawn = rng.sample(pointing, min(REQUESTS, len(pointing)))
    photos = [examples.draw(rng).glimpse for _ in drawn[::REQUESTS_A_PHOTO]]
    return [(request, photos[index // REQUESTS_A_PHOTO]) for index, request in enumerate(drawn)]
