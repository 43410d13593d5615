"""Builds an int8 ONNX graph from a ModernBERT's weights: one text's token embeddings in, its vector out."""

import json
import mmap
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnx.external_data_helper import set_external_data

from memdeck.search.meaning.prepared import MATRICES
from memdeck.search.meaning.tokenizer import TOKEN_LIMIT

Floats = NDArray[np.float32]
_STORED_AS = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}
_CONTRIB = "com.microsoft"
_PAGE_BYTES = 4096


class Weights:
    """The tensors of a safetensors file. The format's own reader cannot give bfloat16 to NumPy."""

    def __init__(self, path: Path) -> None:
        try:
            with path.open("rb") as file:
                self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            self._start = 8 + int.from_bytes(self._data[:8], "little")
            self._tensors = json.loads(self._data[8 : self._start])
            self._tensors.pop("__metadata__", None)
            size = self._start + max(entry["data_offsets"][1] for entry in self._tensors.values())
        except ValueError:
            size = None
        if size != path.stat().st_size:
            raise ValueError(f"{path.name} is cut short, or is not safetensors")

    def read(self, name: str, *shape: int) -> Floats:
        entry = self._tensors[name]
        if entry["shape"] != list(shape):
            raise ValueError(f"{name} has not the shape that config.json gives")
        offset = self._start + entry["data_offsets"][0]
        values = np.frombuffer(self._data, _STORED_AS[entry["dtype"]], int(np.prod(shape)), offset)
        if entry["dtype"] == "BF16":
            values = np.left_shift(values, 16, dtype=np.uint32).view(np.float32)
        if not np.isfinite(values).all():
            raise ValueError(f"{name} holds values that are not numbers")
        return values.astype(np.float32, copy=False).reshape(shape)


def token_table(config: dict[str, Any], weights: Weights) -> NDArray[np.float16]:
    """Stays outside the graph, so that a query reads only its own rows."""
    shape = config["vocab_size"], config["hidden_size"]
    return weights.read("embeddings.tok_embeddings.weight", *shape).astype("<f2")


def build_graph(config: dict[str, Any], weights: Weights) -> tuple[bytes, bytearray]:
    """The graph, and its large constants. In a file of their own they are mapped, not parsed and copied."""
    builder = _Builder(config, weights)
    return builder.model(), builder.matrices


class _Builder:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, config: dict[str, Any], weights: Weights) -> None:
        self.config, self.weights = config, weights
        self.width, self.heads = config["hidden_size"], config["num_attention_heads"]
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.matrices = bytearray()

    def model(self) -> bytes:
        config, layers = self.config, range(self.config["num_hidden_layers"])
        local = [number % config["global_attn_every_n_layers"] != 0 for number in layers]
        # The text's vector is that of its first token, which the last layers let see only so far.
        needed = [1]
        for is_local in reversed(local):
            needed.insert(0, needed[0] + config["local_attention"] // 2 if is_local else TOKEN_LIMIT)
        rotations = [self.rotation(config[f"{kind}_rope_theta"]) for kind in ("global", "local")]
        state = self.norm("tokens", "embeddings.norm")
        for number in layers:
            name, given, kept = f"layers.{number}", needed[number], needed[number + 1]
            normed = self.norm(state, f"{name}.attn_norm") if number else state
            window = self.first(kept, self.first(given, "window", axis=3), axis=2) if local[number] else ""
            attended = self.attention(normed, name, rotations[local[number]], window, kept)
            state = self.node("Add", self.first(kept, state), attended)
            state = self.node("Add", state, self.mlp(self.norm(state, f"{name}.mlp_norm"), name))
        vector = self.norm(state, "final_norm")
        inputs = [
            helper.make_tensor_value_info("tokens", TensorProto.FLOAT, [1, "length", self.width]),
            helper.make_tensor_value_info("window", TensorProto.FLOAT, [1, 1, "length", "length"]),
        ]
        outputs = [helper.make_tensor_value_info(vector, TensorProto.FLOAT, [1, 1, self.width])]
        graph = helper.make_graph(self.nodes, "modernbert", inputs, outputs, self.constants)
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid(_CONTRIB, 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString())

    def attention(self, state: str, layer: str, rotation: list[str], window: str, kept: int) -> str:
        joined = self.weights.read(f"{layer}.attn.Wqkv.weight", 3 * self.width, self.width)
        query, key, value = map(self.linear, (self.first(kept, state), state, state), np.split(joined, 3))
        query, key = (self.node("RotaryEmbedding", x, *rotation, domain=_CONTRIB) for x in (query, key))
        inputs = query, key, value, "", "", window
        mixed = self.node("MultiHeadAttention", *inputs, domain=_CONTRIB, num_heads=self.heads)
        return self.linear(mixed, self.weights.read(f"{layer}.attn.Wo.weight", self.width, self.width))

    def rotation(self, theta: float) -> list[str]:
        size = self.width // self.heads
        angles = np.outer(np.arange(TOKEN_LIMIT), theta ** (-np.arange(0, size, 2) / size))
        tables = (self.constant(turn(angles).astype(np.float32)) for turn in (np.cos, np.sin))
        return [self.constant(np.array([0])), *tables]

    def mlp(self, state: str, layer: str) -> str:
        inner = self.config["intermediate_size"]
        joined = self.weights.read(f"{layer}.mlp.Wi.weight", 2 * inner, self.width)
        opened, gate = (self.linear(state, part) for part in np.split(joined, 2))
        gated = self.node("Mul", self.node("QuickGelu", opened, domain=_CONTRIB, alpha=1.0), gate)  # SiLU
        return self.linear_by_token(gated, self.weights.read(f"{layer}.mlp.Wo.weight", self.width, inner))

    def linear(self, state: str, weight: Floats) -> str:
        return self.node("DynamicQuantizeMatMul", state, *self.quantized(weight), domain=_CONTRIB)

    def linear_by_token(self, state: str, weight: Floats) -> str:
        """For an input in which a few tokens are so large that one scale for all would flatten the rest."""
        across = self.constant(np.array([2]))
        high, low = (self.node(extreme, state, across) for extreme in ("ReduceMax", "ReduceMin"))
        largest = self.node("Max", high, self.node("Neg", low), self.constant(np.array(1e-12, np.float32)))
        scale = self.node("Div", largest, self.constant(np.array(127, np.float32)))
        scales = self.node("Reshape", scale, self.constant(np.array([-1])))
        zero = np.array([128], np.uint8)
        zeros = self.node("ConstantOfShape", self.node("Shape", scales), value=numpy_helper.from_array(zero))
        rounded = self.node("QuantizeLinear", state, scales, zeros, axis=1)
        matrix, matrix_scales = self.quantized(weight)
        inputs = rounded, matrix, self.constant(np.array(1, np.float32)), matrix_scales, self.constant(zero)
        return self.node("Mul", self.node("MatMulIntegerToFloat", *inputs, domain=_CONTRIB), scale)

    def quantized(self, weight: Floats) -> tuple[str, str]:
        # Without VNNI, x86 adds each two neighbouring products of uint8 and int8 in 16 bits.
        # They cannot overflow while the two weights sum to 128 at most.
        pairs = np.abs(weight[:, 0::2] + weight[:, 1::2]).max(axis=1)
        scale = np.maximum(np.maximum(pairs, np.abs(weight).max(axis=1)), 1e-12) / 127
        return self.constant(np.rint(weight / scale[:, None]).astype(np.int8).T), self.constant(scale)

    def norm(self, state: str, name: str) -> str:
        scale = self.constant(self.weights.read(f"{name}.weight", self.width))
        return self.node("LayerNormalization", state, scale, epsilon=float(self.config["norm_eps"]))

    def first(self, count: int, state: str, axis: int = 1) -> str:
        if count >= TOKEN_LIMIT:
            return state
        return self.node("Slice", state, *(self.constant(np.array([n])) for n in (0, count, axis)))

    def constant(self, values: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(tensor := numpy_helper.from_array(values, name))
        if values.nbytes >= _PAGE_BYTES:
            set_external_data(tensor, MATRICES, len(self.matrices), values.nbytes)
            self.matrices += tensor.raw_data + bytes(-values.nbytes % _PAGE_BYTES)
            tensor.ClearField("raw_data")
        return name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name
