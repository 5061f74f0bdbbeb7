"""What an expert would assemble from the same weights: faster-whisper, then llama.cpp, then Piper."""

import ctypes
from pathlib import Path
from typing import Any

import llama_cpp
import numpy as np
from faster_whisper import WhisperModel
from llama_cpp import mtmd_cpp
from PIL import Image
from piper import PiperVoice

from bimac.language import Language, sentences
from bimac.media.audio import Audio
from bimac.models.runtime import THREADS
from bimac_bundle.evaluation.peer_models import HEARING, LANGUAGE, VISION
from bimac_bundle.evaluation.stopwatch import Stopwatch

SIDE = 512
BEFORE_IMAGE = "<|im_start|>User:<fake_token_around_image><global-img>"
AFTER_IMAGE = "<fake_token_around_image>{}<end_of_utterance>\nAssistant:"
SILENT = llama_cpp.llama_log_callback(lambda level, text, data: None)


class Peer:
    def __init__(self, models: Path, voices: dict[Language, Path]) -> None:
        self._whisper = WhisperModel(str(models / HEARING), "cpu", compute_type="int8", cpu_threads=THREADS)
        self._voices = {
            name: PiperVoice.load(file, file.with_suffix(".json")) for name, file in voices.items()
        }
        self._llama = llama_cpp.Llama(
            str(models / LANGUAGE),
            n_ctx=768,
            n_threads=THREADS,
            n_threads_batch=THREADS,
            flash_attn=True,  # a quarter faster than without
            verbose=False,
        )
        mtmd_cpp.mtmd_helper_log_set(SILENT, None)
        options = mtmd_cpp.mtmd_context_params_default()
        options.n_threads, options.use_gpu, options.flash_attn_type = (
            THREADS,
            False,
            llama_cpp.LLAMA_FLASH_ATTN_TYPE_ENABLED,
        )
        self._vision: Any = mtmd_cpp.mtmd_init_from_file(bytes(models / VISION), self._llama.model, options)

    def press(
        self, photo: Image.Image, speech: Audio, language: Language, generated: int, reply: str
    ) -> dict[str, float]:
        """Each stage's milliseconds. It is told the language, and how many tokens to generate."""
        watch = Stopwatch()
        chunks = mtmd_cpp.mtmd_input_chunks_init()
        with watch("work"):
            with watch("hearing"):
                transcript = self.transcribe(speech, language)
            with watch("vision"):
                tile = self._encode(photo, chunks)
            with watch("prompt"):
                self._prefill(tile, transcript)
            with watch("call"):
                self._generate(generated)
            with watch("voice"):
                next(iter(self._voices[language].synthesize(sentences(reply)[0])))
        mtmd_cpp.mtmd_input_chunks_free(chunks)
        return watch.ms

    def prefill_and_decode(self, tokens: list[int], generated: int) -> dict[str, float]:
        watch = Stopwatch()
        self._llama.reset()
        with watch("prefill"):
            self._llama.eval(tokens)
        with watch("decode"):
            self._generate(generated)
        return watch.ms

    def transcribe(self, speech: Audio, language: Language) -> str:
        segments, _ = self._whisper.transcribe(
            speech.resampled(16_000).samples, language, beam_size=1, temperature=0, without_timestamps=True
        )
        return "".join(segment.text for segment in segments).strip()

    def _generate(self, count: int) -> None:
        for _ in range(count):
            logits = llama_cpp.llama_get_logits_ith(self._llama.ctx, -1)
            self._llama.eval([int(np.ctypeslib.as_array(logits, (self._llama.n_vocab(),)).argmax())])

    def _encode(self, photo: Image.Image, chunks: Any) -> Any:
        """Only the first tile, which shows the whole photo."""
        pixels = photo.resize((SIDE, SIDE), Image.Resampling.LANCZOS).tobytes()
        bitmap = mtmd_cpp.mtmd_bitmap_init(
            SIDE, SIDE, (ctypes.c_uint8 * len(pixels)).from_buffer_copy(pixels)
        )
        marker = mtmd_cpp.mtmd_default_marker()
        text = mtmd_cpp.mtmd_input_text(marker, len(marker), False, True)
        bitmaps = (mtmd_cpp.mtmd_bitmap_p_ctypes * 1)(bitmap)
        _check(mtmd_cpp.mtmd_tokenize(self._vision, chunks, ctypes.pointer(text), bitmaps, 1))
        mtmd_cpp.mtmd_bitmap_free(bitmap)
        parts = (
            mtmd_cpp.mtmd_input_chunks_get(chunks, i) for i in range(mtmd_cpp.mtmd_input_chunks_size(chunks))
        )
        tile = next(
            p for p in parts if mtmd_cpp.mtmd_input_chunk_get_type(p) == mtmd_cpp.MTMD_INPUT_CHUNK_TYPE_IMAGE
        )
        _check(mtmd_cpp.mtmd_encode_chunk(self._vision, tile))
        return tile

    def _prefill(self, tile: Any, transcript: str) -> None:
        llama, end = self._llama, llama_cpp.llama_pos()
        llama.reset()
        llama.eval(llama.tokenize(BEFORE_IMAGE.encode(), add_bos=False, special=True))
        embeddings = mtmd_cpp.mtmd_get_output_embd(self._vision)
        no_callback = mtmd_cpp.mtmd_helper_post_decode_callback()
        _check(
            mtmd_cpp.mtmd_helper_decode_image_chunk(
                *(self._vision, llama.ctx, tile, embeddings, llama.n_tokens, 0, llama.n_batch),
                *(ctypes.pointer(end), no_callback, None),
            )
        )
        llama.n_tokens = end.value
        llama.eval(llama.tokenize(AFTER_IMAGE.format(transcript).encode(), add_bos=False, special=True))


def _check(status: int) -> None:
    if status:
        raise RuntimeError(f"llama.cpp failed with status {status}")
