"""Speech to text with Whisper, in English or Chinese, and silence for anything that is not speech."""

import math
import operator
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bimac.language import LANGUAGES, Language, language_of, simplified
from bimac.media.audio import Audio
from bimac.models.beam import Names, Tokens, search
from bimac.models.bundle import Bundle
from bimac.models.decoder import Decoder
from bimac.models.drafting import Predictor
from bimac.models.runtime import Floats, Graph, log_softmax
from bimac.models.speller import Sounds, Speller, by_sound
from bimac.models.sureness import HALF_A_CHARACTER, Offers, Sureness, likeliest
from bimac.models.transcript import NO_WORDS, Transcript, gist

RATE, FRAME, HOP = 16_000, 400, 160
HANN = np.hanning(FRAME + 1)[:-1].astype(np.float32)
# Whisper needs its 30 s window, and repeats itself without it. But the padding is much the same for every
# clip, so only the clip and a moment after it are encoded. Stored keys and values of silence do for the rest.
WINDOW_FRAMES, FRAMES_A_SECOND = 1500, 50
LEADING_SECONDS, TRAILING_SECONDS = 0.1, 0.6
MEL_RANGE = 2.0  # 80 dB
SILENT_PEAK = 1e-3
TOKENS_PER_SECOND = 12  # more than anyone says; past it, the decoder is looping

# Whisper makes up words for noise. It gives itself away by its own no-speech token, or by doubting them.
MAX_NO_SPEECH = 0.5
MIN_MEAN_LOG_PROBABILITY = -1.3
# An accent can pass for the other language. At these odds both are written, and the surer text is kept.
WORTH_A_TRY = 0.1
FURTHER = 3  # times the usual reach, to look for a phone number that has the right length


class Transcriber:
    def __init__(self, bundle: Bundle) -> None:
        self._encoder = Graph(bundle.file("whisper.encoder.onnx"))
        self._decoder = Decoder(bundle, "whisper")
        with np.load(bundle.file("whisper.tables.npz")) as tables:
            self._positions, self._mel_filters = tables["positions"], tables["mel_filters"]
            self._suppressed, self._sounds = tables["suppressed"], tables["sounds"]
            self._silence = tables["silence"]
            self.speller = Speller(tables["keys"], tables["weights"], tables["characters"])
            self._floor = float(tables["floor"])
        self._frames_a_key = WINDOW_FRAMES // self._silence.shape[2]
        self.prepare = lru_cache(1)(self._prepare)

    def transcribe(
        self, audio: Audio, names: tuple[str, ...] = (), draft: Transcript = NO_WORDS
    ) -> Transcript:
        """Leaning toward `names`. Chinese comes out Simplified, and no speech gives an empty text.

        A `draft`, from the start of the same speech, only saves time.
        """
        if np.abs(audio.samples).max(initial=0) < SILENT_PEAK:
            return NO_WORDS
        try:
            return self.decode(self.encode(self.log_mel(audio))[0], audio.seconds, names, draft)
        finally:
            self._decoder.drop_inputs()

    def decode(
        self,
        heard: dict[str, Floats],
        seconds: float,
        names: tuple[str, ...] = (),
        draft: Transcript = NO_WORDS,
    ) -> Transcript:
        token = self._decoder.token
        predictor = Predictor(self._decoder, partial(self.extend, heard), draft.written)
        opening = log_softmax(predictor.logits_after((token("<|startoftranscript|>"),)))
        if np.exp(opening[token("<|nocaptions|>")]) > MAX_NO_SPEECH:
            return NO_WORDS
        odds = opening[[token(f"<|{language}|>") for language in LANGUAGES]]
        spellings, sounds = self.prepare(names)
        written = (
            self._write(language, predictor, seconds, spellings)
            for language, log_probability in zip(LANGUAGES, odds, strict=True)
            if log_probability - odds.max() > math.log(WORTH_A_TRY)
        )
        confidence, transcript = max(written, key=operator.itemgetter(0))
        return (
            self.speller.respelled(transcript, sounds) if confidence >= MIN_MEAN_LOG_PROBABILITY else NO_WORDS
        )

    def log_mel(self, audio: Audio) -> Floats:
        seconds = LEADING_SECONDS + audio.seconds + TRAILING_SECONDS
        keys = math.ceil(seconds * FRAMES_A_SECOND / self._frames_a_key)
        lead = round(LEADING_SECONDS * RATE)
        length = min(keys * self._frames_a_key, WINDOW_FRAMES) * RATE // FRAMES_A_SECOND - lead
        samples = audio.resampled(RATE).samples[:length]
        padded = np.pad(np.pad(samples, (0, length - len(samples))), FRAME // 2, mode="reflect")
        frames = sliding_window_view(padded, FRAME)[::HOP][:-1] * HANN
        power = self._mel_filters @ (np.abs(np.fft.rfft(frames)) ** 2).T
        # Speech from the very start can pass for noise, so the clip's own background goes before it.
        power = np.pad(power, ((0, 0), (lead // HOP, 0)), "minimum", stat_length=max(1, len(samples) // HOP))
        levels = np.log10(np.maximum(power, 1e-20)) / 4
        # Every clip is brought to one loudness, so that its padding is at the level of the stored silence.
        return np.asarray(self._floor + np.maximum(levels - levels.max() + MEL_RANGE, 0), np.float32)

    def encode(self, mel: Floats) -> tuple[dict[str, Floats], Floats]:
        """What the decoder attends to, and the encoder's states that it was made from."""
        frames = mel.shape[1] // 2
        start = frames // self._frames_a_key
        log_counts = np.log(
            np.repeat([1, self._frames_a_key], [frames, self._silence.shape[2] - start]), dtype=np.float32
        )
        *outputs, states = self._encoder.run(
            mel=mel[None], silence=self._silence, start=np.array([start]), log_counts=log_counts
        )
        audio = {
            port.name: value
            for port, value in zip(self._encoder.session.get_outputs(), outputs, strict=False)
        }
        return audio | {"log_counts": log_counts}, states[0]

    def extend(self, heard: dict[str, Floats], tokens: Tokens) -> Floats:
        positions = self._positions[self._decoder.length :][: len(tokens)]
        return self._decoder.extend(self._decoder.embeddings[tokens] + positions, **heard)

    def _write(
        self, language: Language, predictor: Predictor, seconds: float, names: Names
    ) -> tuple[float, Transcript]:
        """The tokens' mean log probability, and their text."""
        marks = ("startoftranscript", language, "transcribe", "notimestamps")
        prompt = tuple(self._decoder.token(f"<|{mark}|>") for mark in marks)
        end, offers = self._decoder.token("<|endoftext|>"), dict[Tokens, Offers]()

        def choices(tokens: Tokens) -> Floats:
            logits = predictor.logits_after(prompt + tokens)
            logits[self._suppressed] = -np.inf
            log_probabilities = log_softmax(logits[: end + 1])
            offers[tokens] = likeliest(log_probabilities)
            return log_probabilities

        def gist_so_far(tokens: Tokens) -> str:
            # The mark for it says nothing of which character it is.
            return str(tokens) if (text := self._text(tokens)).endswith(HALF_A_CHARACTER) else gist(text)

        room = self._decoder.capacity - len(prompt)
        longest, sureness = (
            min(room, round(TOKENS_PER_SECOND * (seconds + 1))),
            Sureness(offers, self._sounds, self._text, language),
        )
        found = search(choices, gist_so_far, end, longest, names)
        if found and all(map(sureness.is_miscounted, found)):
            found = search(choices, gist_so_far, end, longest, names, FURTHER) or found
        if not found:
            return -math.inf, NO_WORDS
        written = tuple(prompt + guess.tokens[:-1] for guess in found)
        return found[0].log_probability / len(found[0].tokens), replace(
            sureness.transcript(found), written=written
        )

    def _text(self, tokens: Tokens) -> str:
        return simplified(" ".join(self._decoder.tokenizer.decode(list(tokens)).split()))

    def _prepare(self, names: tuple[str, ...]) -> tuple[Names, Sounds]:
        """A name in letters comes after a space, and one in characters does not."""
        spellings = (f" {name}" if language_of(name) == "en" else simplified(name) for name in names)
        return Names(map(self._decoder.encode, spellings)), by_sound(map(simplified, names))
