"""Teaches Whisper's decoder to write a phone number one digit at a time, and an address as it is typed.

The voices are synthetic, so elsewhere it is held close to what it was. Left free, it hears real people worse.
"""

import random
import re
import string
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from bimac.language import HAN, STOPS, language_of
from bimac.models.sureness import PAUSE, STOP
from bimac.models.transcriber import WINDOW_FRAMES, Transcriber
from bimac.parsing.words import EMAIL
from bimac_bundle.graphs.whisper import FLOOR, token_sounds
from bimac_bundle.sources import WHISPER
from bimac_bundle.speech.wording import SHORTEST_SPELLED, as_written
from bimac_bundle.training.descent import Run, descend
from bimac_bundle.training.hearing.decoder import Decoder
from bimac_bundle.training.hearing.listening import Heard

PASSES, BATCH, RATE = 2, 16, 4e-4
KEPT = 0.75  # Outside a number or an address, the target is this much what Whisper wrote before.
DROPPED_STATES = 0.1
PROMPT = 4  # tokens


class Writing:
    """What Whisper should write for a request, and how far its logits are from that."""

    def __init__(self) -> None:
        self._tokenizer = Tokenizer.from_file(str(WHISPER.fetch("tokenizer.json")))
        self._sounds = torch.asarray(token_sounds())
        self._digits = torch.tensor(
            [self._tokenizer.token_to_id(digit) for each in string.digits for digit in (each, f"Ġ{each}")]
        )  # with a space too

    def tokens(self, text: str) -> Tensor:
        """With its usual tokens of several digits, Whisper loses count of a digit that repeats."""
        written = re.sub(f" (?=[{HAN}])|(?<=[{HAN}]) ", "", as_written(text)).rstrip(f"{STOPS} ")
        language = language_of(written)
        written = f" {written[0].upper()}{written[1:]}" if language == "en" else written
        marked = re.sub(rf"\d{{{SHORTEST_SPELLED},}}", lambda digits: "\n".join(digits[0]) + "\n", written)
        prompt = ["startoftranscript", language, "transcribe", "notimestamps"]
        pieces = self._tokenizer.encode_batch(marked.split("\n"), add_special_tokens=False)
        return torch.tensor(
            [*map(self._special, prompt), *(token for piece in pieces for token in piece.ids)]
        )

    def losses(self, tokens: Tensor, logits: Tensor, before: Tensor) -> Tensor:
        """For the choice of language, each token and the end. `before` are the logits without the LoRA."""
        drift = functional.kl_div(logits.log_softmax(1), before.softmax(1), reduction="none").sum(1)
        is_exact = functional.pad(
            torch.isin(tokens[PROMPT:], self._digits) | self._in_address(tokens), (1, 1)
        )
        kept = KEPT * ~(is_exact[1:] | is_exact[:-1])
        return torch.cat([drift[:1], torch.lerp(self.surprises(tokens, logits), drift[PROMPT - 1 :], kept)])

    def surprises(self, tokens: Tensor, logits: Tensor) -> Tensor:
        """At each token and at the end. Capitals and pauses are never wrong."""
        said, rows = tokens[PROMPT:], logits[PROMPT - 1 :, : len(self._sounds)]
        sounds = functional.pad(self._sounds[said], (0, 1), value=STOP)
        is_right = self._sounds == sounds[:, None]
        # A stop inside the text, as in an address, is not the end. A digit's name will not do for it.
        is_exact = (sounds[:-1] == STOP) | torch.isin(said, self._digits)
        is_right[:-1] &= ~is_exact[:, None] | (torch.arange(len(self._sounds)) == said[:, None])
        rivals = rows.masked_fill(~is_right & (self._sounds == PAUSE), -torch.inf).logsumexp(1)
        return (rivals - rows.masked_fill(~is_right, -torch.inf).logsumexp(1)) * (sounds != PAUSE)

    def _in_address(self, tokens: Tensor) -> Tensor:
        """For each token after the prompt."""
        said = tokens[PROMPT:].tolist()
        texts = self._tokenizer.decode_batch([said[: index + 1] for index in range(len(said))])
        addresses = [match.span() for match in re.finditer(EMAIL, texts[-1].lower())]
        return torch.tensor([any(start < len(text) <= end for start, end in addresses) for text in texts])

    def _special(self, name: str) -> int:
        return int(self._tokenizer.encode(f"<|{name}|>", add_special_tokens=False).ids[0])


def adapt_hearing(
    heard: Sequence[Heard], transcriber: Transcriber, precision: torch.dtype, seed: int, checkpoint: Path
) -> dict[str, Tensor]:
    """Whisper's LoRA."""
    bins = WHISPER.json("config.json")["num_mel_bins"]
    _, silence = transcriber.encode(np.full((bins, 2 * WINDOW_FRAMES), FLOOR, np.float32))
    decoder, writing, rng = Decoder(torch.asarray(silence), precision), Writing(), random.Random(seed)
    torch.manual_seed(seed)
    lora = decoder.initial_lora()
    by_length = sorted(list(heard) * PASSES, key=lambda each: len(each.states) + rng.uniform(0, 20))
    batches = [by_length[start : start + BATCH] for start in range(0, len(by_length), BATCH)]
    rng.shuffle(batches)

    def loss(step: int, rng: random.Random) -> Tensor:
        tokens = [writing.tokens(each.phrase.text) for each in batches[step]]
        states = [
            functional.dropout(torch.asarray(each.states).float(), DROPPED_STATES) for each in batches[step]
        ]
        adapted, plain = (
            decoder.run(tokens, states, each).split(list(map(len, tokens))) for each in (lora, {})
        )
        return torch.cat(list(map(writing.losses, tokens, adapted, plain))).mean()

    descend(Run("hearing", seed, len(batches), BATCH, checkpoint), lora, lambda name: RATE, loss, {})
    return lora
