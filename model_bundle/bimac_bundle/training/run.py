"""The whole training run. Whatever is slow is kept in the work folder, so that a second run resumes."""

import random
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from bimac.agent.deciding.prompts import Prompter
from bimac.models.engine import Engine
from bimac_bundle.build import build_bundle
from bimac_bundle.training.backbone import Backbone
from bimac_bundle.training.examples import Examples, measured_texts, read_real_requests
from bimac_bundle.training.glances import GlanceStore
from bimac_bundle.training.mishearing import heard_phrases
from bimac_bundle.training.opinions import fit_opinions, fit_routes
from bimac_bundle.training.parameters import initial_parameters, save_adapter
from bimac_bundle.training.trainer import Plan, Trainer


def train(data: Path, work: Path, output: Path, plan: Plan) -> None:
    backbone = prepare(work, plan.seed)
    tensors = initial_parameters(backbone.adapted_shapes())
    save_adapter(tensors, work / "untrained.safetensors")
    engine = Engine(build_bundle(work / "bundle", work / "untrained.safetensors"))
    examples = load_examples(data, work, engine, plan.seed)
    prompter = Prompter(engine.model, engine.sentences)
    trainer = Trainer(backbone, prompter, tensors)
    if not (checkpoint := work / "checkpoint.pt").exists():
        fit_routes(trainer.adapter, engine.sentences, examples, random.Random(plan.seed))
    trainer.run(examples.draw, plan, checkpoint)
    save_adapter(tensors | opinions(work, prompter, examples, plan.seed), output)


def prepare(work: Path, seed: int) -> Backbone:
    work.mkdir(parents=True, exist_ok=True)
    if torch.cuda.is_available():
        torch.set_default_device("cuda")
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    return Backbone(fastest_precision())


def load_examples(data: Path, work: Path, engine: Engine, seed: int) -> Examples:
    store = GlanceStore(work / f"glances-{seed}", engine.vision, engine.model)
    glimpses = store.glimpses(data / "photos/train.jsonl", random.Random(seed))
    examples = Examples(read_real_requests(data), glimpses, kept_out=measured_texts(data))
    examples.heard = heard_phrases(work / f"heard-{seed}", examples.to_say, engine.transcriber)
    return examples


def opinions(work: Path, prompter: Prompter, examples: Examples, seed: int) -> dict[str, Tensor]:
    if not (file := work / f"opinions-{seed}.safetensors").exists():
        save_adapter(fit_opinions(prompter, examples, seed), file)
    return safetensors.torch.load_file(file)


def fastest_precision() -> torch.dtype:
    """bfloat16 is four times faster than float32 where the hardware has it, and far slower where not."""
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = any(has for feature, has in torch.cpu.get_capabilities().items() if "bf16" in feature)
    return torch.bfloat16 if native else torch.float32
