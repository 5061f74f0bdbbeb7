"""What lies between a mouth and the microphone."""

import numpy as np

from bimac.media.audio import Audio

LEAD_SECONDS = 0.2


def in_room(speech: Audio, decibels: float, echo_seconds: float, rng: np.random.Generator) -> Audio:
    """With an echo that dies away in so many seconds, and pink noise so many decibels below the speech."""
    samples = np.pad(speech.samples, round(LEAD_SECONDS * speech.rate))
    spectrum, hertz = np.fft.rfft(samples), np.fft.rfftfreq(len(samples), 1 / speech.rate)
    if taps := round(echo_seconds * speech.rate):
        echo = rng.standard_normal(taps) * np.logspace(0, -3, taps)
        spectrum *= 1 + np.fft.rfft(echo * rng.uniform(0.2, 0.8) / np.linalg.norm(echo), len(samples))
    echoed = np.fft.irfft(spectrum, len(samples))
    white = np.fft.rfft(rng.standard_normal(len(samples)))
    noise = np.fft.irfft(white / np.sqrt(np.maximum(hertz, 50)), len(samples))
    heard = echoed + noise * echoed.std() / noise.std() / 10 ** (decibels / 20)
    return Audio((0.5 * heard / np.abs(heard).max()).astype(np.float32), speech.rate)


def anywhere(speech: Audio, rng: np.random.Generator) -> Audio:
    """From a larger or a smaller person, in a room of any kind."""
    resized = Audio(speech.samples, 100 * round(speech.rate * rng.uniform(0.9, 1.1) / 100))
    return in_room(resized, rng.uniform(8, 30), max(0, rng.uniform(-0.15, 0.5)), rng)
