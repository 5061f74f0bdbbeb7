"""The whole training run. Whatever is slow is kept in the work folder, so that a second run resumes."""

import random
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from tqdm import trange

from bimac.agent.deciding.prompts import Prompter
from bimac.models.engine import Engine
from bimac.models.transcriber import Transcriber
from bimac_bundle.build import build_bundle
from bimac_bundle.training.backbone import Backbone
from bimac_bundle.training.catalogue import catalogue_tensors
from bimac_bundle.training.encoder import Encoder
from bimac_bundle.training.examples import Examples
from bimac_bundle.training.glances import GlanceStore
from bimac_bundle.training.hearing.adapting import adapt_hearing
from bimac_bundle.training.hearing.clips import SERIES, Clips
from bimac_bundle.training.hearing.listening import Heard, listen
from bimac_bundle.training.hearing.spelling import common_words, spelling_tensors
from bimac_bundle.training.network import Network
from bimac_bundle.training.objectives import lost_reward
from bimac_bundle.training.parameters import initial_parameters, save_adapter
from bimac_bundle.training.requests import Deck, RealRequests
from bimac_bundle.training.tokens import TOKENS
from bimac_bundle.training.trainer import Stage, run_stage

# The paper's four stages: the encoder, `Network.align`, the functional tokens, and the reward.
ENCODER = Stage("encoder", steps=13_000, batch=64, read=0)
TOGETHER = Stage("together", steps=1300, batch=48, read=12, encoder_pace=0.3)
REWARD = Stage("reward", 150, batch=48, read=16, encoder_pace=0.05, model_pace=0.1, objective=lost_reward)
ALIGNING_BATCHES = 100
RIVALS, SPELLED_REQUESTS = 2500, 80_000


def train(data: Path, voices: Path, work: Path, output: Path, seed: int, length: float = 1) -> None:
    """`length` scales the steps of every stage. The adapter as it was before the reward stays in `work`."""
    real = RealRequests.read(data)
    texts = Examples(real, []).chinese_texts(
        round(SPELLED_REQUESTS * length), random.Random(f"{seed}/spelling")
    )
    spelling = {name: torch.asarray(table) for name, table in spelling_tensors(texts, common_words()).items()}
    tables = spelling | catalogue_tensors(fastest_precision())
    network, engine = prepare(work, seed, tables)
    store = GlanceStore(work / f"glances-{seed}", engine.vision, engine.model)
    examples = Examples(real, store.glimpses(data / "photos/train.jsonl", random.Random(seed)))

    def run(stage: Stage, deck: Deck | None = None) -> None:
        scaled = replace(stage, steps=max(1, round(stage.steps * length)))
        run_stage(network, scaled, partial(examples.draw, deck=deck), seed, work / f"{stage.name}.pt")

    others = tables | train_hearing(examples, engine.transcriber, voices, work, seed, length)
    run(ENCODER)
    rng, batches = (
        random.Random(f"{seed}/align"),
        trange(max(1, round(ALIGNING_BATCHES * length)), desc="Aligning"),
    )
    network.align([examples.draw(rng) for _ in range(32)] for _ in batches)
    run(TOGETHER)
    save_adapter(finished(network, examples, seed) | others, work / "without-reward.safetensors")
    run(REWARD, Deck(examples.real.fresh))
    save_adapter(finished(network, examples, seed) | others, output)


def prepare(work: Path, seed: int, tables: dict[str, Tensor]) -> tuple[Network, Engine]:
    work.mkdir(parents=True, exist_ok=True)
    if torch.cuda.is_available():
        torch.set_default_device("cuda")
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    encoder, backbone = Encoder(fastest_precision()), Backbone(fastest_precision())
    tensors = initial_parameters(backbone.adapted_shapes(), encoder.adapted_shapes())
    save_adapter(tensors | tables, work / "untrained.safetensors")
    engine = Engine(build_bundle(work / "bundle", work / "untrained.safetensors"))
    return Network(encoder, backbone, Prompter(engine.model, engine.sentences), tensors), engine


def train_hearing(
    examples: Examples, transcriber: Transcriber, voices: Path, work: Path, seed: int, length: float
) -> dict[str, Tensor]:
    """Whisper's LoRA. On the way, `examples` learn how Whisper mishears."""
    clips, heard = Clips(work / f"clips-{seed}", voices, examples.to_say), list[Heard]()
    for series in SERIES:
        said = clips.of(series, range(max(1, round(series.count * length))))
        heard += listen(work / f"listened-{seed}", said, transcriber, series.written)
    examples.learn_mistakes((each.phrase, text) for each in heard for text in each.hypotheses)
    return adapt_hearing(heard, transcriber, fastest_precision(), seed, work / "hearing.pt")


def finished(network: Network, examples: Examples, seed: int) -> dict[str, Tensor]:
    """With the calibration, and the ordinary requests that an owner's skill must not take."""
    rng, temperature = random.Random(f"{seed}/rivals"), fit_temperature(network, examples, seed)
    rivals = [network.prompter.sentences.encode(examples.draw(rng).words).embedding for _ in range(RIVALS)]
    return network.tensors | {
        "temperature": torch.tensor([temperature]),
        "rivals": torch.asarray(np.stack(rivals)),
    }


@torch.no_grad()
def fit_temperature(network: Network, examples: Examples, seed: int) -> float:
    """The one under which held-out real requests are likeliest, so that 0.8 means right 8 times in 10."""
    rng, rows = random.Random(f"{seed}/calibration"), []
    held_out = [examples.labelled(phrase, rng) for phrase in examples.real.held_out[::2]]
    for start in trange(0, len(held_out), 32, desc="Calibrating"):
        batch = [replace(example, targets=()) for example in held_out[start : start + 32]]
        rows += [logits.tokens for logits in network(batch, len(batch), is_training=False)]
    is_right = torch.tensor([[token in example.tokens for token in TOKENS] for example in held_out])

    def likelihood(temperature: float) -> float:
        return float(((torch.stack(rows) / temperature).softmax(1) * is_right).sum(1).log().mean())

    return max((fiftieths / 50 for fiftieths in range(25, 200)), key=likelihood)


def fastest_precision() -> torch.dtype:
    """bfloat16 is four times faster than float32 where the hardware has it, and far slower where not."""
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = any(has for feature, has in torch.cpu.get_capabilities().items() if "bf16" in feature)
    return torch.bfloat16 if native else torch.float32
