"""Each int8 graph against the publisher's float model, as transformers runs it."""

import numpy as np
import pytest
import safetensors.numpy
from tokenizers import Tokenizer

from bimac.models.bundle import SHIPPED_ADAPTER
from bimac.models.decoder import Decoder
from bimac.models.runtime import ADAPTER_OFF
from bimac.models.transcriber import LEADING_SECONDS, Transcriber
from bimac.parsing.words import Words
from bimac_bundle.graphs.classifier import ROWS
from bimac_bundle.graphs.whisper import LORA
from bimac_bundle.sources import MINILM, SIGLIP, SMOLVLM, WHISPER


@pytest.fixture(scope="module")
def torch():
    torch = pytest.importorskip("torch", reason="the float references need the train extra")
    with torch.no_grad():
        yield torch


@pytest.fixture(scope="module")
def load(torch):
    import transformers

    def load(kind, source):
        return getattr(transformers, kind).from_pretrained(
            source.repository, revision=source.revision, dtype=torch.float32
        )

    return load


@pytest.fixture(scope="module")
def smolvlm(load):
    return load("AutoModelForImageTextToText", SMOLVLM)


def cosine(ours, theirs):
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    return ((ours * theirs).sum(-1) / np.linalg.norm(ours, axis=-1) / np.linalg.norm(theirs, axis=-1)).mean()


def divergence(torch, ours, theirs):
    ours, theirs = torch.tensor(np.array(ours)).log_softmax(-1), theirs.log_softmax(-1)
    return (theirs.exp() * (theirs - ours)).sum(-1).mean().item()


def test_vision_encoder(torch, smolvlm, engine, photos):
    tile = photos["cat"].resize((512, 512))
    pixels = torch.tensor(np.array(tile)).permute(2, 0, 1)[None] / 127.5 - 1
    expected = smolvlm.model.connector(smolvlm.model.vision_model(pixels).last_hidden_state)[0]
    print(similarity := cosine(engine.vision.encode(tile), expected))
    assert similarity > 0.995


def test_classifier(torch, load, engine, photos, monkeypatch):
    from bimac_bundle.training import catalogue

    some = catalogue.captioned_entries()[::100]
    monkeypatch.setattr(catalogue, "captioned_entries", lambda: some)
    model, tile = load("AutoModel", SIGLIP), photos["cat"].resize((224, 224))
    image = model.vision_model(torch.tensor(np.array(tile)).permute(2, 0, 1)[None] / 127.5 - 1).pooler_output[
        0
    ]
    cosines = torch.cosine_similarity(catalogue.catalogue_tensors(torch.float32)[ROWS].float(), image[None])
    expected = (cosines * model.logit_scale.exp() + model.logit_bias).numpy()
    print(gap := np.abs(engine.vision.classifier.log_odds(tile)[::100] - expected).mean())
    assert gap < 0.3


def test_language_model_at_gate_zero(torch, smolvlm, bundle):
    model = Decoder(bundle, "language")
    text = (
        "User: How do bees make honey?\nAssistant: Bees collect nectar from flowers and store it in the hive."
    )
    tokens = [model.token("<|im_start|>"), *model.encode(text)]
    passes = [tokens[:10], *([token] for token in tokens[10:])]
    states = np.concatenate([model.extend(model.embeddings[each], gate=ADAPTER_OFF) for each in passes])
    expected = smolvlm(input_ids=torch.tensor([tokens])).logits[0]
    print(gap := divergence(torch, [model.logits(state) for state in states], expected))
    assert gap < 0.03


@pytest.mark.parametrize(
    "text", ["where can i recycle old batteries?", "这个房间怎么布置更温馨", "a rare \U00020000 sign"]
)
def test_sentence_encoder(torch, load, engine, text):
    tokenizer = Tokenizer.from_file(str(MINILM.fetch("tokenizer.json")))
    tokens = torch.tensor([tokenizer.encode(text).ids])
    expected = load("AutoModel", MINILM)(tokens).last_hidden_state[0].mean(0)
    print(similarity := cosine(engine.sentences.encode(Words.of(text)).embedding, expected))
    assert similarity > 0.995


def test_whisper_on_the_clip_alone_against_the_whole_window(torch, load, bundle, engine):
    from transformers import WhisperFeatureExtractor

    speech = engine.voice.recite("Please set a timer for the rice.").resampled(16_000)
    features = WhisperFeatureExtractor()(
        speech.samples, sampling_rate=16_000, return_tensors="pt"
    ).input_features
    hearing = Transcriber(bundle)
    mel = hearing.log_mel(speech)
    features += float(mel.max()) - features.max()  # the same loudness
    lead = round(LEADING_SECONDS * 100)
    features = torch.cat([torch.tensor(mel[None, :, :lead]), features[:, :, :-lead]], dim=2)
    assert mel.shape[1] < features.shape[2] / 8
    assert np.abs(mel - features[0, :, : mel.shape[1]].numpy()).max() < 0.01

    tokenizer = bundle.tokenizer("whisper")
    tokens = [
        tokenizer.token_to_id(f"<|{name}|>")
        for name in ("startoftranscript", "en", "transcribe", "notimestamps")
    ]
    tokens += tokenizer.encode(" Please set a timer for the rice", add_special_tokens=False).ids
    model, adapter = (
        load("WhisperForConditionalGeneration", WHISPER),
        safetensors.numpy.load_file(SHIPPED_ADAPTER),
    )
    for name, weight in model.named_parameters():
        if (a := adapter.get(f"{LORA}{name}".replace("weight", "a"))) is not None:
            b = adapter[f"{LORA}{name}".replace("weight", "b")]
            weight.data += (torch.tensor(a).float() @ torch.tensor(b).float()).T
    expected = model(features, decoder_input_ids=torch.tensor([tokens]))
    heard, _ = hearing.encode(mel)
    states = np.concatenate([hearing.extend(heard, (token,)) for token in tokens])
    print(gap := divergence(torch, Decoder(bundle, "whisper").logits(states), expected.logits[0]))
    assert gap < 0.03
