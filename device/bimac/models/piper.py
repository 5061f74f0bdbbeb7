"""One Piper voice. Its vocoder takes most of the time, and so makes a sentence a stretch at a time."""

import json
from collections.abc import Iterator

import numpy as np
from piper import PiperConfig, PiperVoice, SynthesisConfig

from bimac.language import Language
from bimac.media.audio import Audio
from bimac.models.bundle import Bundle
from bimac.models.runtime import Floats, Graph, open_session

# In frames of 12 ms. The vocoder sees no further than the context to each side, so stretches join exactly.
LEAD, STRETCH, CONTEXT = 56, 96, 12


class Piper:
    def __init__(self, bundle: Bundle, language: Language) -> None:
        config = PiperConfig.from_dict(json.loads(bundle.file(f"voice.{language}.json").read_bytes()))
        self._voice = PiperVoice(open_session(bundle.file(f"voice.{language}.onnx")), config)
        self._vocoder = Graph(bundle.file(f"voice.{language}.vocoder.onnx"))
        self._usual_peak = 1.0

    def __call__(self, text: str, manner: SynthesisConfig, has_lead: bool = False) -> Iterator[Audio]:
        """Each sentence at full loudness. With `has_lead`, the first comes in two sounds.

        Only this call needs a lock. Any thread may then draw the sounds.
        """
        return self._sounds(self._voice.phonemize(text), manner, has_lead)

    def _sounds(self, sentences: list[list[str]], manner: SynthesisConfig, has_lead: bool) -> Iterator[Audio]:
        rate = self._voice.config.sample_rate
        for phonemes in filter(None, sentences):
            # This graph ends where the vocoder begins.
            latents = np.asarray(
                self._voice.phoneme_ids_to_audio(self._voice.phonemes_to_ids(phonemes), manner)
            )
            frames, lead, cut = latents.shape[1], np.zeros(0, np.float32), 0
            if has_lead and frames > LEAD + 2 * CONTEXT:
                lead, has_lead = self._vocode(latents, 0, LEAD), False
                # Cut where it is quietest, as the rest's loudness is not yet known.
                later = np.abs(lead).reshape(LEAD, -1).max(axis=1)[LEAD // 2 :]
                cut = (LEAD // 2 + int(later.argmin())) * len(lead) // LEAD
                yield Audio(lead[:cut] / max(np.abs(lead).max(), self._usual_peak), rate, runs_on=True)
            starts = range(LEAD if cut else 0, frames, STRETCH)
            whole = np.concatenate([lead, *(self._vocode(latents, start, STRETCH) for start in starts)])
            self._usual_peak = max(float(np.abs(whole).max()), 1e-8)
            yield Audio(whole[cut:] / self._usual_peak, rate)

    def _vocode(self, latents: Floats, start: int, frames: int) -> Floats:
        before, hop = min(start, CONTEXT), self._voice.config.hop_length
        stretch = latents[None, :, None, start - before : start + frames + CONTEXT]
        (sound,) = self._vocoder.run(**{self._vocoder.session.get_inputs()[0].name: stretch})
        return sound.ravel()[before * hop : (before + frames) * hop]
