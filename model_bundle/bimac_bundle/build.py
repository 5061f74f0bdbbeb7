"""Builds a bundle from the pinned sources and an adapter. It needs no torch."""

import logging
import math
import os
import re
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

import msgspec
import numpy as np
import onnx
import safetensors.numpy
from filelock import FileLock
from tqdm import tqdm

from bimac.errors import BundleError
from bimac.language import Language
from bimac.models.bundle import FORMAT, MANIFEST, Bundle, Manifest, digest, is_unbuilt
from bimac.models.classifier import read_entries
from bimac_bundle.dictionary import write_dictionary
from bimac_bundle.graphs.classifier import CATALOGUE, write_classifier
from bimac_bundle.graphs.language import write_language
from bimac_bundle.graphs.sentences import write_sentences
from bimac_bundle.graphs.vision import write_vision
from bimac_bundle.graphs.voice import write_voice
from bimac_bundle.graphs.weights import Weights
from bimac_bundle.graphs.whisper import SPELLING, write_whisper
from bimac_bundle.sources import MINILM, PIPER, SIGLIP, SMOLVLM, SOURCES, VOICES, WHISPER, Source

log = logging.getLogger(__name__)

OWN_FILE = re.compile(
    r"manifest\.json|dictionary\.sqlite|adapter\.safetensors|"
    r"(classifier|language|sentences|vision|whisper|voice\.\w\w)"
    r"(\.(encoder|vocabulary|vocoder|\d))?\.(onnx|weights|json|pieces|embeddings\.npy|tables\.npz|tokenizer\.json)"
)


def build_bundle(folder: Path, adapter: Path, *, replace: bool = True) -> Bundle:
    """Build beside `folder` and rename, so that an interruption leaves no half bundle."""
    folder = folder.resolve()
    scratch = folder.with_name(f".{folder.name}.building")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f".{folder.name}.lock")):
            if replace or is_unbuilt(folder):
                _refuse_foreign_files(folder)
                shutil.rmtree(scratch, ignore_errors=True)  # left by a build that was killed
                try:
                    _write_bundle(scratch / "new", adapter)
                    if folder.exists():
                        folder.rename(scratch / "old")
                    (scratch / "new").rename(folder)
                finally:
                    shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise BundleError(f"cannot build the bundle in {folder}: {error}") from error
    return Bundle.open(folder, adapter)


def _refuse_foreign_files(folder: Path) -> None:
    """A build replaces the whole folder, so BIMAC_BUNDLE must not be able to cost anyone their files."""
    for file in folder.iterdir() if folder.exists() else ():
        if not OWN_FILE.fullmatch(file.name):
            raise BundleError(
                f"{folder} holds {file.name}, which is no part of a bundle; use an empty folder"
            )


def _write_bundle(folder: Path, adapter: Path) -> None:
    checkpoints = {
        source: Weights.open(source.fetch("model.safetensors"))
        for source in (SMOLVLM, SIGLIP, MINILM, WHISPER)
    }
    voices = _fetch_voices()
    stored = safetensors.numpy.load_file(adapter)
    tensors = {
        name: value.astype(np.float32) if value.dtype == np.float16 else value
        for name, value in stored.items()
    }
    folder.mkdir(parents=True)

    writers: dict[str, Callable[[Path], None]] = {
        "vision encoder": write_vision,
        "classifier": lambda folder: write_classifier(folder, tensors),
        "language model": lambda folder: write_language(folder, tensors),
        "sentence encoder": lambda folder: write_sentences(folder, tensors),
        "hearing": lambda folder: write_whisper(folder, tensors),
        "dictionary": lambda folder: write_dictionary(folder, read_entries(folder / "classifier.json")),
    }
    with tqdm(writers.items(), unit="model") as progress:
        for name, write in progress:
            progress.set_description(f"Building the {name}")
            write(folder)

    in_graphs = ("lora.", SPELLING, CATALOGUE)
    rows = {name: value for name, value in tensors.items() if not name.startswith(in_graphs)}
    safetensors.numpy.save_file(rows, folder / "adapter.safetensors")
    for name, source in (("language", SMOLVLM), ("whisper", WHISPER)):
        shutil.copyfile(source.fetch("tokenizer.json"), folder / f"{name}.tokenizer.json")
    for language, (graph, config) in voices.items():
        write_voice(graph, folder, language)
        shutil.copyfile(config, folder / f"voice.{language}.json")

    parameters = _count_parameters(folder, checkpoints)
    parameters["adapter"] = sum(value.size for value in tensors.values())
    for language, (graph, _) in voices.items():
        parameters[f"voice.{language}"] = sum(
            math.prod(tensor.dims) for tensor in onnx.load(graph).graph.initializer
        )
    manifest = Manifest(
        bimac_bundle_format=FORMAT,
        adapter=digest(adapter),
        sources={source.repository: source.revision for source in SOURCES},
        parameters=parameters,
        voices=list(voices),
        files={file.name: digest(file) for file in sorted(folder.iterdir())},
    )
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))
    for file in folder.iterdir():
        file.chmod(0o644)  # The service reads the bundle as another user.
        with file.open("rb") as written:
            os.fsync(written.fileno())


def _count_parameters(folder: Path, checkpoints: Mapping[Source, Weights]) -> dict[str, int]:
    """Of each checkpoint, those that the bundle holds."""
    counts = {source.repository: weights.count() for source, weights in checkpoints.items()}
    counts[SIGLIP.repository] -= (checkpoints[SIGLIP] / "text_model").count()
    counts[MINILM.repository] -= (checkpoints[MINILM] / "embeddings.word_embeddings").count()
    counts[MINILM.repository] += np.load(folder / "sentences.embeddings.npy", mmap_mode="r")["levels"].size
    return counts


def _fetch_voices() -> dict[Language, tuple[Path, Path]]:
    voices = {}
    for language, name in VOICES.items():
        try:
            voices[language] = PIPER.fetch(name), PIPER.fetch(f"{name}.json")
        except BundleError:
            if language != "zh":
                raise
            log.warning("The natural Chinese voice could not be downloaded, so espeak-ng stands in for it.")
    return voices
