import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy

from bimac.agent.deciding.constraints import PLANS
from bimac.errors import BimacError
from bimac.language import LANGUAGES, language_of, simplified
from bimac.models.bundle import SHIPPED_ADAPTER
from bimac.parsing.words import Span
from bimac.skills.shared.inquiry import PARTS
from bimac_bundle.graphs.classifier import CATALOGUE
from bimac_bundle.graphs.whisper import LORA, SPELLING
from bimac_bundle.training.examples import Examples
from bimac_bundle.training.glances import NO_PHOTO, Glimpse
from bimac_bundle.training.grammar import Grammar
from bimac_bundle.training.mishearing import Mistakes, carried_over
from bimac_bundle.training.phrase import Phrase, wording
from bimac_bundle.training.requests import RealRequests
from bimac_bundle.training.subjects import subjects
from bimac_bundle.training.tokens import TOKENS

REAL = [
    Phrase("what time is it", ("tell_time",)),
    Phrase("play some jazz", ("none",)),
    Phrase("几点了", ("tell_time",)),
    Phrase("放点音乐", ("none",)),
]


def examples(sight=None, cache=None, kept_out=()):
    glimpses = [Glimpse(subject.kind, subject.categories, sight, cache) for subject in subjects()]
    real = RealRequests(REAL, [], [], frozenset(map(wording, kept_out)))
    return Examples(real, [*glimpses, Glimpse(NO_PHOTO, {}, sight, cache)])


def draw(source, count):
    rng = random.Random(0)
    return [source.draw(rng) for _ in range(count)]


def test_the_phrases_cover_every_token_and_script_and_label_every_said_argument():
    drawn = draw(examples(), 8000)
    covered = {(name, language_of(each.words.text)) for each in drawn for name in (*each.tokens, each.fills)}
    # Chinese puts a condition first.
    assert covered == {(name, language) for name in TOKENS for language in LANGUAGES} - {("when", "zh")}
    assert any(simplified(example.words.text) != example.words.text for example in drawn)
    # A correction need not settle the choices of what it corrects, and a category may not be known.
    plain = [example for example in drawn if example.tokens != ("correct",)]
    unlabelled = Counter(slot.name for example in plain for slot, rights in example.targets if not rights)
    assert unlabelled.keys() <= {"item_category", "product_category", *(part.name for part in PARTS)}


def test_a_misheard_opening_is_no_part_of_an_argument():
    grammar, rng = Grammar("en", ["odd words"]), random.Random(0)
    phrases = [grammar.sample("set_timer", rng) for _ in range(600)]
    strays = [phrase for phrase in phrases if "odd words" in phrase.text]
    assert strays and not any(
        "odd" in each.text[slice(*mark)] for each in strays for mark in each.marks.values()
    )


def test_a_measured_wording_is_never_drawn():
    first = [example.words.text for example in draw(examples(), 50)]
    again = draw(examples(kept_out=[f" {text.upper()}!" for text in first]), 200)
    assert not {wording(text) for text in first} & {wording(example.words.text) for example in again}


def test_labels_follow_the_words_through_a_mishearing():
    said = Phrase("text Sam at five five five", ("send_text_message",), {"phone_number": Span(5, 8)})
    heard = carried_over(said, "Texts Sand at five five five.")
    assert heard.text[slice(*heard.marks["phone_number"])] == "Sand"
    assert carried_over(said, "Thank you for watching") is None


def test_labels_follow_a_chinese_homophone_and_its_mistake_is_learned():
    said = Phrase("把垃圾袋加到清单", ("add_to_list",), {"items": Span(1, 4)})
    mistakes = Mistakes([(said, "把辣鸡带加到清单")], [])
    assert [each.text[slice(*each.marks["items"])] for each in mistakes.transcripts] == ["辣鸡带"]
    rng = random.Random(0)
    misheard = {mistakes.misheard(Phrase("三袋垃圾", ("none",)), rng).text for _ in range(300)}
    assert {"三袋辣圾", "三带垃圾"} <= misheard and all(text[0] == "三" for text in misheard)


def test_a_compound_is_labelled_at_its_joints():
    several = [example for example in draw(examples(), 600) if example.fills in PLANS]
    joints = Counter(
        " ".join(list(each.words)[slice(*slot[right])])
        for each in several
        for slot, rights in each.targets
        for right in rights
    )
    assert len(several) > 40 and {"and", ", 然 后"} <= {joint for joint, _ in joints.most_common(10)}


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch", reason="training needs the train extra")


@pytest.fixture(scope="module")
def network(torch, decider):
    from bimac_bundle.training.backbone import Backbone
    from bimac_bundle.training.encoder import Encoder
    from bimac_bundle.training.network import Network

    shipped = safetensors.numpy.load_file(SHIPPED_ADAPTER)
    tensors = {name: torch.tensor(value).float() for name, value in shipped.items()}
    return Network(Encoder(torch.float32), Backbone(torch.float32), decider.prompter, tensors)


@pytest.fixture
def with_a_cat(engine, sights):
    engine.vision.rewind_to_glance(sights["cat"])
    return examples(sights["cat"], engine.model.cache[:, 0, :, : engine.model.length].astype(np.float16))


def test_the_device_decides_as_training_does(torch, network, decider, with_a_cat, sights):
    batch = draw(with_a_cat, 12)
    for example, logits in zip(batch, network(batch, len(batch), is_training=False), strict=True):
        odds = decider.odds(decider.read(example.words.text, sights["cat"], example.is_part))
        trained = (logits.tokens / network.tensors["temperature"]).softmax(0).numpy()
        assert np.abs(odds - trained).max() < 0.15  # The graphs are int8, and training is float.


def test_a_resumed_run_equals_an_unbroken_one(torch, network, with_a_cat, tmp_path, monkeypatch):
    from bimac_bundle.training import descent, trainer
    from bimac_bundle.training.parameters import initial_parameters

    monkeypatch.setattr(descent, "CHECKPOINT_STEPS", 1)
    stage = trainer.Stage("together", steps=3, batch=2, read=1)

    def run(checkpoint, draw=with_a_cat.draw, stage=stage):
        torch.manual_seed(0)
        tensors = initial_parameters(network.backbone.adapted_shapes(), network.encoder.adapted_shapes())
        trainer.run_stage(replace(network, tensors=tensors), stage, draw, 0, tmp_path / checkpoint)
        return tensors

    unbroken, first_step = run("unbroken.pt"), iter([with_a_cat.draw] * 2)
    with pytest.raises(StopIteration):
        run("broken.pt", lambda rng: next(first_step)(rng))
    resumed = run("broken.pt")

    assert unbroken["lora.0.qkv.b"].any() and unbroken["lora.encoder.0.qkv.b"].any()
    assert all(torch.allclose(unbroken[name], resumed[name], atol=1e-7) for name in unbroken)
    deciding = {name for name in network.tensors if not name.startswith((LORA, SPELLING, CATALOGUE))}
    assert unbroken.keys() == deciding - {"rivals", "temperature"}
    with pytest.raises(BimacError, match="repeat that"):
        run("broken.pt", stage=replace(stage, steps=4))


def test_a_wrong_action_loses_more_reward_than_several_refusals(torch, monkeypatch):
    from bimac_bundle.training import objectives
    from bimac_bundle.training.network import Logits

    monkeypatch.setattr(objectives, "LABELS_BESIDE_REWARD", 0)
    example = examples().labelled(REAL[0], random.Random(0))

    def lost(token):
        logits = torch.tensor([50.0 * (each == token) for each in TOKENS])
        return float(objectives.lost_reward(example, Logits(logits, [])))

    assert [lost(token) for token in ("tell_time", "none", "set_timer", "send_email")] == pytest.approx(
        [0, 1, 4, 7]
    )
