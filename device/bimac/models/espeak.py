"""espeak-ng's Mandarin: a robotic stand-in, used only when the bundle has no natural Chinese voice."""

import ctypes
import os

import espeakng_loader
import numpy as np

from bimac.errors import BimacError
from bimac.media.audio import Audio

# From espeak-ng's speak_lib.h.
SYNCHRONOUS_OUTPUT, DONT_EXIT, BY_CHARACTER, UTF8 = 2, 0x8000, 1, 1
SampleCallback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.c_void_p)


class Espeak:
    def __init__(self) -> None:
        self._library = ctypes.CDLL(espeakng_loader.get_library_path())
        data = os.fsencode(espeakng_loader.get_data_path())
        self._rate = self._library.espeak_Initialize(SYNCHRONOUS_OUTPUT, 0, data, DONT_EXIT)
        if self._rate <= 0 or self._library.espeak_SetVoiceByName(b"cmn-latn-pinyin"):
            raise BimacError(f"espeak-ng cannot load its Mandarin voice from {os.fsdecode(data)}")

    def __call__(self, text: str) -> Audio:
        pcm = bytearray()

        def collect(samples: int, count: int, events: int) -> int:
            pcm.extend(ctypes.string_at(samples, 2 * count))
            return 0

        callback = SampleCallback(collect)
        self._library.espeak_SetSynthCallback(callback)
        encoded = text.encode()
        self._library.espeak_Synth(
            encoded, ctypes.c_size_t(len(encoded) + 1), 0, BY_CHARACTER, 0, UTF8, None, None
        )
        return Audio((np.frombuffer(pcm, np.int16) / 32768).astype(np.float32), self._rate)
