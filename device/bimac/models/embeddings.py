"""Token embeddings, read a row at a time. Mapped, each would bring its neighbours into memory."""

import os
import weakref
from collections.abc import Sequence

import numpy as np

from bimac.models.bundle import Bundle
from bimac.models.runtime import Floats


class EmbeddingTable:
    def __init__(self, bundle: Bundle, model: str) -> None:
        file = bundle.file(f"{model}.embeddings.npy")
        table = np.load(file, mmap_mode="r")
        self._row, self._start = table.dtype, table.offset
        self._descriptor = os.open(file, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)

    def __getitem__(self, tokens: Sequence[int]) -> Floats:
        size = self._row.itemsize
        stored = b"".join(os.pread(self._descriptor, size, self._start + token * size) for token in tokens)
        rows = np.frombuffer(stored, self._row)
        return np.asarray(rows["levels"] * rows["scale"][:, None], np.float32)
