"""The builder, the tokenizer and the runtime, on tiny models."""

import json
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import onnx
import pytest
import tokenizers
from hypothesis import example, given
from hypothesis import strategies as st

import tiny_model
from memdeck.search.meaning import prepared
from memdeck.search.meaning.model import Model
from memdeck.search.meaning.settings import MeaningUnavailableError
from memdeck.search.meaning.tokenizer import TOKEN_LIMIT, Tokenizer
from tiny_model import CONFIG, WIDTH

TEXTS = ["procrastination", "Прокрастинация мешает", "", "We keep orders in Postgres. " * 9, "я" * 100_000]


@pytest.fixture
def source(tiny_model_folder, tmp_path):
    return shutil.copytree(tiny_model_folder.parent / "source", tmp_path / "source")


@pytest.fixture(scope="module")
def both_tokenizers(tiny_model_folder):
    stock = tokenizers.Tokenizer.from_file(tiny_model_folder.parent / "source/tokenizer.json").compile()
    return Tokenizer(tiny_model_folder / prepared.VOCABULARY), stock


@given(text=st.text(max_size=60) | st.text("abc абв\n.1", max_size=60))
@example(text="aaaaa <s>dog</s> <s собака\x00")
def test_the_ids_are_those_of_the_stock_tokenizer(both_tokenizers, text):
    ours, stock = both_tokenizers
    assert ours.ids(text) == stock.encode(text).ids


def test_a_long_text_is_cut_and_a_lone_surrogate_does_no_harm(both_tokenizers):
    ours, _ = both_tokenizers
    assert ours.ids(" dog" * 5000) == ours.ids(" dog" * (TOKEN_LIMIT - 2))
    assert len(ours.ids(" dog" * 5000)) == TOKEN_LIMIT
    assert ours.ids("a\udcff") == ours.ids("a?")


def test_a_vector_is_of_unit_length_whatever_its_batch_and_threads(tiny_model_folder):
    model = Model(tiny_model_folder)
    together = model.embed(TEXTS)
    assert (together.shape, together.dtype) == ((len(TEXTS), model.dimensions), np.float32)
    assert np.allclose(np.linalg.norm(together, axis=1), 1)
    assert together[0] @ together[1] > 0.9 > 0.75 > together[0] @ together[3]
    assert np.array_equal(together, np.vstack([model.embed([text]) for text in TEXTS]))
    assert np.array_equal(together, Model(tiny_model_folder, threads=3, many_texts=True).embed(TEXTS))
    assert model.embed([]).shape == (0, model.dimensions)


def in_floats(weights, ids):
    """ModernBERT by its definition, every token through every layer."""

    def norm(x, name):
        x = x - x.mean(-1, keepdims=True)
        return x / np.sqrt(x.var(-1, keepdims=True) + CONFIG["norm_eps"]) * weights[f"{name}.weight"]

    places, size = np.arange(len(ids)), WIDTH // CONFIG["num_attention_heads"]
    state = norm(weights["embeddings.tok_embeddings.weight"][ids], "embeddings.norm")
    for number in range(CONFIG["num_hidden_layers"]):
        layer, kind = f"layers.{number}", "local" if number % 3 else "global"
        x = norm(state, f"{layer}.attn_norm") if number else state
        joined = x @ weights[f"{layer}.attn.Wqkv.weight"].T
        query, key, value = joined.reshape(len(ids), 3, -1, size).transpose(1, 2, 0, 3)
        turn = np.exp(1j * np.outer(places, CONFIG[f"{kind}_rope_theta"] ** (-np.arange(0, size, 2) / size)))
        query, key = ((x[..., : size // 2] + 1j * x[..., size // 2 :]) * turn for x in (query, key))
        shares = np.exp((query @ key.conj().transpose(0, 2, 1)).real / np.sqrt(size))
        if kind == "local":
            shares *= np.abs(places[:, None] - places) <= CONFIG["local_attention"] // 2
        mixed = (shares / shares.sum(-1, keepdims=True) @ value).transpose(1, 0, 2).reshape(len(ids), WIDTH)
        state = state + mixed @ weights[f"{layer}.attn.Wo.weight"].T
        inner = norm(state, f"{layer}.mlp_norm") @ weights[f"{layer}.mlp.Wi.weight"].T
        opened, gate = np.split(inner, 2, axis=1)
        state = state + (opened / (1 + np.exp(-opened)) * gate) @ weights[f"{layer}.mlp.Wo.weight"].T
    vector = norm(state, "final_norm")[0]
    return vector / np.linalg.norm(vector)


def test_the_graph_computes_modernbert(source, tiny_model_folder, tmp_path):
    random, pieces = np.random.default_rng(1), json.loads((source / "config.json").read_text())["vocab_size"]
    weights = {
        name: values + random.normal(0, 0.1, values.shape)
        for name, values in tiny_model.empty_weights(np.zeros((pieces, WIDTH))).items()
    }
    tiny_model.write_weights(source / prepared.WEIGHTS, weights)
    prepared.build(source, folder := tmp_path / "built", "random")
    model, tokenizer = Model(folder), Tokenizer(folder / prepared.VOCABULARY)
    assert model.identity != Model(tiny_model_folder).identity
    for text, vector in zip(TEXTS, model.embed(TEXTS), strict=True):
        assert vector @ in_floats(weights, tokenizer.ids(text)) > 0.997, text[:30]


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("config.json", lambda _: b"<html>", "config.json is not a JSON object"),
        ("config.json", lambda _: b"[1]", "config.json is not a JSON object"),
        ("config.json", lambda data: data.replace(b'"cls"', b'"mean"'), "classifier_pooling is 'mean'"),
        ("config.json", lambda data: data.replace(b": 128", b": 64"), "has not the shape"),
        ("config.json", lambda data: data.replace(b"norm_eps", b"other"), "'norm_eps' is missing"),
        ("tokenizer.json", lambda data: data[:999], "tokenizer.json is not a JSON object"),
        ("tokenizer.json", lambda data: data.replace(b'"BPE"', b'"Unigram"'), "not byte-level BPE"),
        ("tokenizer.json", lambda data: data.replace(b'"Regex": "', b'"Regex": "('), "cannot be used"),
        ("model.safetensors", lambda data: data[:-9], "model.safetensors is cut short"),
        ("model.safetensors", lambda _: b"", "model.safetensors is cut short"),
        ("model.safetensors", lambda _: b"version https://git-lfs.github.com/spec/v1\n", "not safetensors"),
        ("model.safetensors", lambda data: data[:-2] + b"\xff\xff", "values that are not numbers"),
    ],
)
def test_files_that_cannot_be_used(source, tmp_path, name, change, cause):
    (source / name).write_bytes(change((source / name).read_bytes()))
    with pytest.raises(MeaningUnavailableError, match=cause):
        prepared.build(source, tmp_path / "built", "mine")


def test_the_runtime_is_silent_and_starts_no_telemetry(tiny_model_folder):
    """With telemetry on, it would write a device id under the home folder."""
    before = sorted(Path.home().rglob("*"))
    code = (
        "import pathlib, sys; from memdeck.search.meaning.model import Model;"
        "Model(pathlib.Path(sys.argv[1])).embed(['a']);"
        "assert not {'huggingface_hub', 'onnx'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code, tiny_model_folder], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert sorted(Path.home().rglob("*")) == before


def test_a_model_whose_graph_holds_its_matrices_still_runs(tiny_model_folder, tmp_path):
    folder = shutil.copytree(tiny_model_folder, tmp_path / "model")
    (folder / prepared.GRAPH).write_bytes(graph := onnx.load(folder / prepared.GRAPH).SerializeToString())
    (folder / prepared.MATRICES).unlink()
    manifest = prepared.read_manifest(folder)
    del manifest.files[prepared.MATRICES]
    manifest.files[prepared.GRAPH] = [len(graph), zlib.crc32(graph)]
    (folder / "manifest.json").write_text(json.dumps(manifest._asdict()))
    assert np.array_equal(Model(folder).embed(TEXTS), Model(tiny_model_folder).embed(TEXTS))
