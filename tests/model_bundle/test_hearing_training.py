import random

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, strategies as st

from bimac.models import decoder as on_device
from bimac.models.bundle import SHIPPED_ADAPTER
from bimac.models.transcriber import WINDOW_FRAMES
from bimac.parsing.recipients import phone_numbers
from bimac_bundle.evaluation.aloud import TEST_VOICES
from bimac_bundle.graphs.whisper import FLOOR
from bimac_bundle.speech.wording import as_spoken, as_written
from bimac_bundle.training.hearing import clips

RESERVED = {"af_sarah", "am_michael", "bf_emma", "bm_george", "zf_xiaoyi", "zm_yunxia"}


def test_no_measuring_voice_is_trained_on():
    used = {
        name
        for series in (*clips.SERIES, *clips.HELD_OUT)
        for names in getattr(series.speaker, "keywords", {}).values()
        for name in names
    }
    assert len(used) > 20 and used.isdisjoint(RESERVED.union(*TEST_VOICES.values()))


@given(
    st.from_regex(r"[0-9]{7,11}", fullmatch=True),
    st.sampled_from(["text {} please", "发给{}吧"]),
    st.randoms(),
)
def test_a_number_is_said_as_the_device_reads_it(number, frame, rng):
    spoken = as_spoken(frame.format(number), rng).replace("，", "")
    assert not any(map(str.isdigit, spoken))
    assert [found.value for found in phone_numbers(spoken)] == [number]
    assert as_written(spoken) == frame.format(number)


def test_an_address_is_said_in_words():
    assert as_spoken("mail a_b@example.org", random.Random(0)) == "mail a underscore b at example dot org"


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch", reason="training needs the train extra")


def test_the_device_hears_as_training_does(torch, engine, bundle):
    from bimac.models.transcriber import Transcriber
    from bimac_bundle.training.hearing.adapting import Writing
    from bimac_bundle.training.hearing.decoder import Decoder

    hearing, writing, text = Transcriber(bundle), Writing(), "text 2025550000 that I am here"
    audio, states = hearing.encode(hearing.log_mel(engine.voice.recite(text)))
    _, silence = hearing.encode(np.full((80, 2 * WINDOW_FRAMES), FLOOR, np.float32))
    lora = {name: torch.tensor(value) for name, value in safetensors.numpy.load_file(SHIPPED_ADAPTER).items()}
    tokens, decoder = writing.tokens(text), Decoder(torch.asarray(silence), torch.float32)
    # The longer one makes the first be padded.
    logits = decoder.run(
        [tokens, tokens.repeat(2)], [torch.asarray(states), torch.asarray(silence[:400])], lora
    )
    trained = logits[: len(tokens)]
    device = torch.asarray(
        on_device.Decoder(bundle, "whisper").logits(hearing.extend(audio, tokens.tolist()))
    )
    assert (device.softmax(1) - trained.softmax(1)).abs().max() < 0.15  # The graphs are int8.
    wrong = writing.tokens("text 2025550001 that I am here")
    assert writing.surprises(tokens, trained).sum() < 2 < writing.surprises(wrong, trained).sum()


@pytest.mark.parametrize("text", ["mail it to kay@sample.org at once", "发给kay@sample.org吧"])
def test_an_address_is_taught_as_it_is_typed_whatever_whisper_wrote_before(torch, text):
    from bimac_bundle.training.hearing.adapting import KEPT, Writing

    writing = Writing()
    tokens = writing.tokens(text)
    unchanged = torch.zeros(len(tokens), 51865)
    shares = (
        writing.losses(tokens, unchanged, unchanged)[1:] / writing.surprises(tokens, unchanged)
    ).tolist()
    assert shares[0] == pytest.approx(1 - KEPT)
    assert shares[-6:-2] == pytest.approx([1] * 4)
