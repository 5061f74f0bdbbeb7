"""What SigLIP's text encoder makes of each name in the catalogue. The device then needs no text encoder."""

import tomllib
from importlib.resources import files

import msgspec
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import trange
from transformers import AutoTokenizer, SiglipTextModel

from bimac.models.classifier import Entry
from bimac_bundle.graphs.classifier import ENTRIES, ROWS
from bimac_bundle.sources import SIGLIP

BATCH = 16


def captioned_entries() -> list[tuple[Entry, str]]:
    kinds = tomllib.loads((files("bimac_bundle.training") / "catalogue.toml").read_text("utf-8"))
    return [
        (Entry(kind, en, zh), table["caption"].format(en))
        for kind, table in kinds.items()
        for en, zh in (name.split("=") for name in table["names"])
    ]


@torch.no_grad()
def catalogue_tensors(precision: torch.dtype) -> dict[str, Tensor]:
    entries, captions = zip(*captioned_entries(), strict=True)
    tokenizer = AutoTokenizer.from_pretrained(SIGLIP.repository, revision=SIGLIP.revision)
    model = SiglipTextModel.from_pretrained(SIGLIP.repository, revision=SIGLIP.revision, dtype=precision)
    # It was trained on padded text, and reads its meaning at the last position.
    tokens = tokenizer(list(captions), padding="max_length", return_tensors="pt").input_ids
    starts = trange(0, len(tokens), BATCH, desc="Reading the catalogue")
    rows = torch.cat([model(tokens[start : start + BATCH]).pooler_output for start in starts])
    return {
        ROWS: functional.normalize(rows.float()),
        ENTRIES: torch.tensor(list(msgspec.json.encode(entries)), dtype=torch.uint8),
    }
