"""The folder of a prepared model: building it from a model's files, and checking it."""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from memdeck.search.meaning.settings import DEFAULT_MODEL, MeaningUnavailableError, damaged, needs_extra
from memdeck.vault import machine

FORMAT = 1
"""Raise it when a folder built before could not be run, or would give other vectors."""
CONFIG, TOKENIZER, WEIGHTS = SOURCE_FILES = ("config.json", "tokenizer.json", "model.safetensors")
GRAPH, MATRICES, TOKENS, VOCABULARY = _BUILT_FILES = (
    "graph.onnx",
    "matrices.bin",
    "tokens.f16",
    "vocabulary.sqlite",
)
_MANIFEST = "manifest.json"
_ARCHITECTURE = {
    "model_type": "modernbert",
    "hidden_activation": "silu",
    "classifier_pooling": "cls",
    "attention_bias": False,
    "mlp_bias": False,
    "norm_bias": False,
}


class UnusableModelError(MeaningUnavailableError):
    def __init__(self, source: str, cause: object) -> None:
        hint = f"The model must be {DEFAULT_MODEL}, or one tuned from it."
        super().__init__(f"{source} cannot be used: {cause}.", hint)


class Manifest(NamedTuple):
    format: int
    source: str
    """The name on the hub, or the folder that it was built from."""
    identity: str
    dimensions: int
    window: int
    """How far a token sees to each side in the layers of local attention."""
    files: dict[str, list[int]]
    """Size and CRC-32."""


def read_manifest(folder: Path) -> Manifest:
    try:
        return Manifest(**machine.read_state(folder / _MANIFEST))
    except TypeError:
        raise damaged(folder, f"{_MANIFEST} is missing or unreadable") from None


def verify(folder: Path, contents: Collection[str] = _BUILT_FILES) -> Manifest:
    """Checks the size of each file, and the checksum of those in `contents`."""
    manifest = read_manifest(folder)
    if manifest.format != FORMAT:
        raise damaged(folder, "another version of memdeck built it")
    for name in _BUILT_FILES:
        try:
            if name == MATRICES and name not in manifest.files:  # a graph may hold them itself
                continue
            size, checksum = manifest.files[name]
            whole = (folder / name).stat().st_size == size
            if not whole or (name in contents and _checksum(folder / name) != checksum):
                raise damaged(folder, f"{name} has changed since it was built")
        except (OSError, KeyError, TypeError, ValueError) as error:
            raise damaged(folder, f"{name} cannot be read") from error
    return manifest


def read_config(path: Path, source: str) -> dict[str, Any]:
    """Refuses a model of another architecture."""
    config = _read_object(path, source)
    for key, needed in _ARCHITECTURE.items():
        if config.get(key) != needed:
            raise UnusableModelError(
                source, f"its {key} is {config.get(key)!r}, and memdeck runs only {needed!r}"
            )
    return config


def _read_object(path: Path, source: str) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError, RecursionError) as error:
        raise UnusableModelError(source, f"{path.name} is not a JSON object") from error


def build(files: Path, folder: Path, source: str) -> Manifest:
    """Fills `folder` from the `SOURCE_FILES` in `files`. The manifest comes last, and marks it whole."""
    with needs_extra():
        from memdeck.search.meaning import graph, tokenizer

    config = read_config(files / CONFIG, source)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        definition = _read_object(files / TOKENIZER, source)
        if tokenizer.write_vocabulary(definition, folder / VOCABULARY) >= config["vocab_size"]:
            raise ValueError(f"{TOKENIZER} has more tokens than the model")
        del definition  # it is large, and the weights come next
        weights = graph.Weights(files / WEIGHTS)
        nodes, matrices = graph.build_graph(config, weights)
        (folder / GRAPH).write_bytes(nodes)
        (folder / MATRICES).write_bytes(matrices)
        del matrices  # the token table is larger still
        (folder / TOKENS).write_bytes(graph.token_table(config, weights).data)
        sizes = config["hidden_size"], config["local_attention"] // 2
    except KeyError as error:
        raise UnusableModelError(source, f"{error} is missing from its files") from error
    except (ValueError, TypeError, AttributeError, ZeroDivisionError, sqlite3.IntegrityError) as error:
        raise UnusableModelError(source, error) from error
    except sqlite3.OperationalError as error:
        raise OSError(str(error)) from error
    built = {name: [(folder / name).stat().st_size, _checksum(folder / name)] for name in _BUILT_FILES}
    manifest = Manifest(FORMAT, source, identity_of(files), *sizes, built)
    machine.write_state(folder / _MANIFEST, manifest._asdict())
    return manifest


def identity_of(files: Path) -> str:
    digests = "".join(digest(files / name) for name in SOURCE_FILES)
    return hashlib.sha256(f"{FORMAT}{digests}".encode()).hexdigest()[:16]


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 18):
            checksum = zlib.crc32(block, checksum)
    return checksum
