import random
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import safetensors.numpy

from bimac.agent.deciding.decider import ADAPTER_ON
from bimac.errors import BimacError
from bimac.language import LANGUAGES, language_of, simplified
from bimac.models.bundle import SHIPPED_ADAPTER
from bimac.parsing.words import Span, Words
from bimac_bundle.training.examples import Examples, RealRequest, wording
from bimac_bundle.training.glances import NO_PHOTO, Glimpse
from bimac_bundle.training.grammar import Group, Phrase
from bimac_bundle.training.mishearing import carried_over
from bimac_bundle.training.subjects import subjects
from bimac_bundle.training.tokens import TRAINED

REAL = [
    RealRequest("what time is it", "en", "tell_time"),
    RealRequest("play some jazz", "en", "none"),
    RealRequest("放点音乐", "zh", "none"),
]


def examples(sight=None, cache=None, kept_out=()):
    glimpses = [Glimpse(subject.kind, subject.categories, sight, cache) for subject in subjects()]
    return Examples(REAL, [*glimpses, Glimpse(NO_PHOTO, {}, sight, cache)], kept_out)


def draw(source, count):
    rng = random.Random(0)
    return [source.draw(rng) for _ in range(count)]


def test_the_phrases_cover_every_skill_and_script_and_label_every_said_argument():
    drawn = draw(examples(), 1200)
    covered = {(example.skill, language_of(example.words.text)) for example in drawn}
    covered |= {(example.fills, language_of(example.words.text)) for example in drawn}
    assert covered == {(name, language) for name in ["", *TRAINED] for language in LANGUAGES}
    assert any(simplified(example.words.text) != example.words.text for example in drawn)
    unlabelled = Counter(slot.name for example in drawn for slot, right in example.targets if right is None)
    del unlabelled["item_category"], unlabelled["product_category"]
    assert unlabelled.total() <= 3, unlabelled  # An "um" can fall inside a number.


def test_a_measured_wording_is_never_drawn():
    first = [example.words.text for example in draw(examples(), 50)]
    again = draw(examples(kept_out=[f" {text.upper()}!" for text in first]), 200)
    assert not {wording(text) for text in first} & {wording(example.words.text) for example in again}


@pytest.fixture(scope="module")
def backbone():
    torch = pytest.importorskip("torch", reason="training needs the train extra")
    from bimac_bundle.training.backbone import Backbone

    return Backbone(torch.float32)


@pytest.fixture
def glance_cache(engine, sights):
    engine.vision.rewind_to_glance(sights["cat"])
    return engine.model.cache[:, 0, :, : engine.model.length].astype(np.float16)


def test_the_adapted_graph_matches_what_training_computes(decider, backbone, engine, sights, glance_cache):
    import torch

    embeddings = decider.adapter.embed_request(
        decider.prompter.prompt(Words.of("把这个 email 给 Sam"), sights["cat"])
    )
    ours = engine.model.extend(embeddings, gate=ADAPTER_ON)
    lora = {name: torch.tensor(value) for name, value in safetensors.numpy.load_file(SHIPPED_ADAPTER).items()}
    # The longer neighbour makes the batch pad.
    sequences = [torch.tensor(embeddings), torch.zeros(20, embeddings.shape[1])]
    trained, _ = backbone.run(sequences, [torch.tensor(glance_cache)] * 2, lora)
    likeness = torch.cosine_similarity(torch.tensor(ours), trained)
    assert likeness.mean() > 0.99 and likeness.min() > 0.95  # The graph is int8, and training is float.


def test_a_resumed_run_equals_an_unbroken_one(decider, backbone, sights, glance_cache, tmp_path, monkeypatch):
    import torch

    from bimac_bundle.training import trainer
    from bimac_bundle.training.parameters import initial_parameters

    monkeypatch.setattr(trainer, "CHECKPOINT_STEPS", 1)
    source, plan = examples(sights["cat"], glance_cache), trainer.Plan(seed=0, steps=2, batch=1)

    def run(checkpoint, plan=plan):
        torch.manual_seed(0)
        tensors = initial_parameters(backbone.adapted_shapes())
        trainer.Trainer(backbone, decider.prompter, tensors).run(source.draw, plan, tmp_path / checkpoint)
        return tensors

    unbroken = run("unbroken.pt")
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        first_step = iter([source.draw])
        patch.setattr(source, "draw", lambda rng: next(first_step)(rng))
        run("broken.pt")
    resumed = run("broken.pt")

    assert unbroken["lora.0.qkv.b"].any()
    assert all(torch.allclose(unbroken[name], resumed[name], atol=1e-7) for name in unbroken)
    shipped = safetensors.numpy.load_file(SHIPPED_ADAPTER)
    assert unbroken.keys() == {name for name in shipped if not name.startswith(("opinion.", "rivals"))}
    with pytest.raises(BimacError, match="repeat those options"):
        run("broken.pt", replace(plan, steps=3))


def test_labels_follow_the_words_through_a_mishearing():
    said = Phrase("text Sam at five five five", {"phone_number": Span(5, 8)}, Group("send_text_message", []))
    heard = carried_over(said, "Texts Sand at five five five.")
    assert heard.text[slice(*heard.marks["phone_number"])] == "Sand"
    assert carried_over(said, "Thank you for watching") is None


def test_a_compound_is_labelled_where_its_last_step_starts():
    several = [example for example in draw(examples(), 300) if not example.skill]
    assert len(several) > 20
    assert all(
        right and slot[right].end == len(each.words) for each in several for slot, right in [each.last_step]
    )


def test_only_samples_that_run_and_satisfy_the_judge_are_kept(decider, engine, tmp_path):
    pytest.importorskip("torch", reason="training needs the train extra")
    from bimac_bundle.training.reinforcement import SAMPLES, Sampler
    from bimac_bundle.training.sandbox import Sandbox

    def fates(text, belief):
        judge = SimpleNamespace(on_pick=lambda *pick: belief)
        sampler = Sampler(decider, Sandbox(engine, tmp_path), judge, np.random.default_rng(0))
        kept = list(sampler.kept(RealRequest(text, "en", "set_timer"), Glimpse(NO_PHOTO, {}, None, None)))
        assert (len(kept), sampler.fates.total()) == (sampler.fates["kept"], SAMPLES)
        return set(sampler.fates) - {"wrong skill"}

    assert fates("Set a timer for ten minutes", 0) == {"kept"}
    assert fates("Set a timer for ten minutes", -20) == {"refused by the judge"}
    assert fates("Set a timer for 300 hours", 0) == {"did not run"}
