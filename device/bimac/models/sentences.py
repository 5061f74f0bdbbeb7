"""What a text and each of its words mean, in either language."""

from dataclasses import dataclass

import numpy as np
from sentencepiece import SentencePieceProcessor

from bimac.models.bundle import Bundle
from bimac.models.embeddings import EmbeddingTable
from bimac.models.runtime import Floats, Graph
from bimac.parsing.words import Words

POSITIONS = 512
START, END, UNKNOWN = 0, 2, 3  # These rows come first, so each piece is one row on from its own number.


@dataclass(frozen=True)
class Meaning:
    """Each vector joins the encoder's middle layer, for the grammar, to its last, for the sense."""

    whole: Floats
    words: Floats

    @property
    def embedding(self) -> Floats:
        """The usual sentence embedding, of unit length."""
        return np.split(self.whole, 2)[1]


class SentenceEncoder:
    def __init__(self, bundle: Bundle) -> None:
        # The same vocabulary takes 230 MB more in the `tokenizers` library.
        self._tokenizer = SentencePieceProcessor(model_file=str(bundle.file("sentences.pieces")))
        self._embeddings = EmbeddingTable(bundle, "sentences")
        self._graph = Graph(bundle.file("sentences.onnx"))

    def encode(self, words: Words) -> Meaning:
        found = self._tokenizer.encode(words.folded, return_type="offset_mapping")
        rows = [START, *(piece + 1 if piece else UNKNOWN for piece in found["ids"][: POSITIONS - 2]), END]
        layers = [states[0] for states in self._graph.run(embeddings=self._embeddings[rows][None])]
        piece_starts, piece_ends = np.array([(0, 0), *found["offsets"][: POSITIONS - 2], (0, 0)]).T
        word_starts, word_ends = np.array(words.characters).reshape(-1, 2).T[:, :, None]
        overlaps = (piece_starts < word_ends) & (word_starts < piece_ends)
        pools = np.vstack([np.ones(len(rows)), overlaps]).astype(np.float32)
        pooled = np.hstack([_unit_length(pools @ states) for states in layers])
        return Meaning(pooled[0], pooled[1:])


def _unit_length(rows: Floats) -> Floats:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6))
