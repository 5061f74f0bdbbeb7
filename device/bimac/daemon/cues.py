"""Sounds that need no model."""

import numpy as np

from bimac.media.audio import Audio

RATE = 48_000


def _notes(*pitches: float, seconds: float = 0.09) -> Audio:
    time = np.arange(round(seconds * RATE)) / RATE
    swell = 0.3 * np.sin(np.pi * time / seconds)
    return Audio(
        np.concatenate([swell * np.sin(2 * np.pi * pitch * time) for pitch in pitches]).astype(np.float32),
        RATE,
    )


CONFIRM_CUE = _notes(660, 880)
ERROR_CUE = _notes(330, 220, seconds=0.2)
BELL = _notes(1320, 1320, 1320, 1760, seconds=0.25)
