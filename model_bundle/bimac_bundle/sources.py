"""The pretrained models, each pinned to a hub revision."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download

from bimac.errors import BundleError
from bimac.language import Language


@dataclass(frozen=True)
class Source:
    repository: str
    revision: str

    def fetch(self, name: str) -> Path:
        """Download a file once. A pinned revision that is already cached needs no network."""
        try:
            return Path(hf_hub_download(self.repository, name, revision=self.revision))
        except Exception as error:  # The hub's client raises its own errors, its HTTP library's and the OS's.
            cause = str(error).partition("\n")[0]
            raise BundleError(
                f"cannot download {name} of {self.repository} from huggingface.co: {cause}"
            ) from error

    def json(self, name: str) -> Any:
        return json.loads(self.fetch(name).read_bytes())


SMOLVLM = Source("HuggingFaceTB/SmolVLM-500M-Instruct", "753c1752602b5e739af7a7fa6947a635051897a3")
MINILM = Source(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
)
SIGLIP = Source("google/siglip-base-patch16-224", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed")
WHISPER = Source("openai/whisper-small", "973afd24965f72e36ca33b3055d56a652f456b4d")
PIPER = Source("rhasspy/piper-voices", "787e2bde51f316fdd6727dbe37b765f37c766413")
SOURCES = (SMOLVLM, SIGLIP, MINILM, WHISPER, PIPER)
# It says requests for training and measuring, and is no part of a bundle.
KOKORO = Source("onnx-community/Kokoro-82M-v1.0-ONNX", "1939ad2a8e416c0acfeecc08a694d14ef25f2231")

VOICES: dict[Language, str] = {
    "en": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "zh": "zh/zh_CN/huayan/medium/zh_CN-huayan-medium.onnx",
}
