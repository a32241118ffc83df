"""An encoder as an ONNX graph that reads one unpadded text.

A traced export keeps work that this graph drops: a classifier's last layer serves the first token
alone, and DeBERTa's relative positions are projected once, and not for each text.
"""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from coliee_hf.models.runtime import MAX_TOKENS

_FUSED = {"FastGelu", "Gelu", "MatMulIntegerToFloat", "MultiHeadAttention"}
_LEVELS = 63  # with all 8 bits, AVX2's sums of two products would overflow
_OUTLIER_SHARE = 48
_FIRST_POSITION = {"roberta": 2, "xlm-roberta": 2, "camembert": 2, "mpnet": 2}


class Layer(NamedTuple):
    query: Any
    key: Any
    value: Any
    output: Any
    norm: Any
    expand: Any
    contract: Any
    last_norm: Any


def layers(model: Any) -> Iterator[Layer]:
    for layer in model.base_model.encoder.layer:
        block = layer.attention
        if model.config.model_type == "mpnet":
            attention = [*(getattr(block.attn, name) for name in "qkvo"), block.LayerNorm]
        else:
            suffix = "_proj" * (model.config.model_type == "deberta-v2")
            attention = [getattr(block.self, n + suffix) for n in ("query", "key", "value")]
            attention += [block.output.dense, block.output.LayerNorm]
        maps = layer.intermediate.dense, layer.output.dense
        yield Layer._make([*attention, *maps, layer.output.LayerNorm])


def _head(model: Any) -> tuple[Any, str, Any]:
    """A classifier's two linear maps, and the function between them."""
    if model.config.model_type == "deberta-v2":
        return model.pooler.dense, "Gelu", model.classifier
    if model.config.model_type == "bert":
        return model.base_model.pooler.dense, "Tanh", model.classifier
    return model.classifier.dense, "Tanh", model.classifier.out_proj


def _array(tensor: Any) -> np.ndarray:
    return tensor.detach().numpy()


class _Map(NamedTuple):
    """A linear map, with a row of weights for each input."""

    weight: np.ndarray
    bias: np.ndarray

    @classmethod
    def of(cls, linear: Any) -> Self:
        return cls(_array(linear.weight).T, _array(linear.bias))

    def rounded(self, means: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """int8 weights, each output's step, and a bias that takes back what rounding adds."""
        step = abs(self.weight).max(axis=0).clip(min=1e-12) / _LEVELS
        rounded = np.rint(self.weight / step).astype(np.int8)
        return rounded, step, self.bias + means @ (self.weight - rounded * step)


def _outliers(products: np.ndarray) -> np.ndarray:
    """As in LLM.int8(), the few channels with the largest products stay in float32."""
    return np.sort(np.argsort(-products)[: len(products) // _OUTLIER_SHARE])


class Graph:
    """From `words`, the tokens' embeddings, and their `types` to logits or token states.

    Args:
        model: In float32, on the CPU.
        inputs: For each linear map that is to run in int8, each input's mean and largest size.
        careful: Scale each token on its own, and keep every map's outliers, as DeBERTa needs.
    """

    def __init__(self, model: Any, inputs: dict[Any, np.ndarray], careful: bool = False) -> None:
        self._model, self._inputs, self._careful = model, inputs, careful
        self._heads = model.config.num_attention_heads
        self._width = model.config.hidden_size // self._heads
        self._names = count()
        self._nodes: list[Any] = []
        self._weights: list[Any] = []

    def _name(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        array = _array(value) if torch.is_tensor(value) else np.asarray(value)
        array = array.astype({"f": np.float32}.get(array.dtype.kind, array.dtype))
        array = array.astype(np.int64) if isinstance(value, list | int) else array
        self._weights.append(numpy_helper.from_array(array, f"w{next(self._names)}"))
        return self._weights[-1].name

    def _op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        domain, name = "com.microsoft" * (kind in _FUSED), f"t{next(self._names)}"
        names = [*map(self._name, inputs)]
        self._nodes.append(helper.make_node(kind, names, [name], domain=domain, **attributes))
        return name

    def _linear(self, x: str, *maps: Any) -> list[str]:
        """Linear maps of one input."""
        if maps[0] not in self._inputs:
            return [self._op("Add", self._op("MatMul", x, m.weight.T), m.bias) for m in maps]
        return self._smoothed(x, self._inputs[maps[0]], [*map(_Map.of, maps)])

    def _smoothed(self, x: str, inputs: np.ndarray, maps: list[_Map]) -> list[str]:
        """As in SmoothQuant, an input's large channels hand some of their range to the weights."""
        means, sizes = inputs
        largest = np.max([abs(each.weight).max(axis=1) for each in maps], axis=0)
        shift = np.sqrt(sizes.clip(min=1e-2) / largest.clip(min=1e-4))
        scale, kept = 1 / shift, _outliers(sizes * largest)
        if self._careful:
            shift[kept] = scale[kept] = 0
        shifted = [
            _Map(weight * shift[:, None], bias).rounded(means * scale) for weight, bias in maps
        ]
        scaled = self._op("Mul", x, scale)
        if not self._careful:
            return self._products(scaled, shifted)
        size = self._op("Add", self._op("ReduceMax", self._op("Abs", scaled), axes=[-1]), 1e-6)
        rough = self._products(self._op("Div", scaled, size), [(*each[:2], "") for each in shifted])
        outliers = self._op("Gather", x, kept, axis=2)
        exact = (
            self._op("Add", self._op("MatMul", outliers, each.weight[kept]), bias)
            for each, (*_, bias) in zip(maps, shifted, strict=True)
        )
        return [
            self._op("Add", self._op("Mul", y, size), rest)
            for y, rest in zip(rough, exact, strict=True)
        ]

    def _products(self, x: str, maps: list[tuple[np.ndarray, np.ndarray, Any]]) -> list[str]:
        """Rounded maps of one input, which is rounded once for them all."""
        levels, scale, zero = names = [f"t{next(self._names)}" for _ in range(3)]
        self._nodes.append(helper.make_node("DynamicQuantizeLinear", [x], names))
        return [
            self._op("MatMulIntegerToFloat", levels, weight, scale, step, zero, "", bias)
            for weight, step, bias in maps
        ]

    def _fed_forward(self, x: str, layer: Layer) -> str:
        """Most of a BERT's error would come from its outlying neurons, so they are made apart."""
        if self._careful or layer.expand not in self._inputs:
            gelu = "FastGelu" if layer.expand in self._inputs else "Gelu"
            return self._linear(self._op(gelu, *self._linear(x, layer.expand)), layer.contract)[0]
        expand, contract = _Map.of(layer.expand), _Map.of(layer.contract)
        means, sizes = self._inputs[layer.contract]
        kept = _outliers(sizes * abs(contract.weight).max(axis=1))
        rest = np.setdiff1d(range(len(sizes)), kept)
        parts = [_Map(expand.weight[:, own], expand.bias[own]) for own in (kept, rest)]
        few, many = (
            self._op("FastGelu", y) for y in self._smoothed(x, self._inputs[layer.expand], parts)
        )
        rounded = _Map(contract.weight[rest], contract.bias).rounded(means[rest])
        exact = self._op("MatMul", few, contract.weight[kept])
        return self._op("Add", exact, *self._products(many, [rounded]))

    def _norm(self, x: str, norm: Any) -> str:
        return self._op("LayerNormalization", x, norm.weight, norm.bias, epsilon=norm.eps)

    def _slice(self, x: Any, axis: int, end: Any, start: Any = None) -> str:
        return self._op("Slice", x, start or [0], end, [axis])

    def _embedded(self, length: str) -> str:
        embeddings = self._model.base_model.embeddings
        x, first = "words", _FIRST_POSITION.get(self._model.config.model_type, 0)
        if getattr(embeddings, "token_type_embeddings", None) is not None:
            x = self._op(
                "Add", x, self._op("Gather", embeddings.token_type_embeddings.weight, "types")
            )
        if embeddings.position_embeddings is not None:
            table = embeddings.position_embeddings.weight[first : first + MAX_TOKENS]
            x = self._op("Add", x, self._slice(table, 0, length))
        return self._norm(x, embeddings.LayerNorm)

    def _distances(self, length: str) -> tuple[str, str, str]:
        """For each head and pair of tokens, its row among the positions that this length uses."""
        encoder = self._model.base_model.encoder
        span = len(encoder.rel_embeddings.weight) // 2
        table = (encoder.get_rel_pos(torch.empty(1, MAX_TOKENS, 1)) + span).clamp(0, 2 * span - 1)
        rows = self._slice(self._slice(table.int()[None], 2, length), 3, length)
        flat = self._op("Reshape", rows, [-1])
        low, high = self._op("ReduceMin", flat), self._op("ReduceMax", flat)
        rows = self._op("Expand", self._op("Sub", rows, low), [1, self._heads, 1, 1])
        low, high = (self._op("Cast", end, to=TensorProto.INT64) for end in (low, high))
        return rows, low, self._op("Add", high, [1])

    def _disentangled(self, layer: Layer, q: str, k: str, rows: str, low: str, high: str) -> str:
        """DeBERTa's scores of each query for a position, and of each position for a key."""
        positions = self._model.base_model.encoder.get_rel_embedding()
        keys, queries = (
            m(positions).view(-1, self._heads, self._width) / (3 * self._width) ** 0.5
            for m in (layer.key, layer.query)
        )
        q, k = (self._op("Reshape", x, [1, -1, self._heads, self._width]) for x in (q, k))
        q, k = (
            self._op("Transpose", q, perm=[0, 2, 1, 3]),
            self._op("Transpose", k, perm=[0, 2, 3, 1]),
        )
        by_query = self._op("MatMul", q, self._slice(keys.permute(1, 2, 0), 2, high, low))
        by_key = self._op("MatMul", self._slice(queries.transpose(0, 1), 1, high, low), k)
        return self._op(
            "Add",
            self._op("GatherElements", by_query, rows, axis=3),
            self._op("GatherElements", by_key, rows, axis=2),
        )

    def _mpnet_bias(self, length: str) -> str:
        table = self._model.base_model.encoder.compute_position_bias(torch.empty(1, MAX_TOKENS, 1))
        return self._slice(self._slice(table, 2, length), 3, length)

    def _attended(self, layer: Layer, kept: str, x: str, bias: str, rows: str, *ends: str) -> str:
        """What the `kept` tokens, which are all or the first, read from all."""
        if kept == x:
            q, k, v = self._linear(x, layer.query, layer.key, layer.value)
        elif rows or bias:
            q, k, v = *self._linear(kept, layer.query), *self._linear(x, layer.key, layer.value)
        else:
            return self._first_attends(layer, kept, x)
        bias = self._disentangled(layer, q, k, rows, *ends) if rows else bias
        scale = (self._width * (3 if rows else 1)) ** -0.5
        inputs = [q, k, v, *["", "", bias] * bool(bias)]
        return self._op("MultiHeadAttention", *inputs, num_heads=self._heads, scale=scale)

    def _first_attends(self, layer: Layer, first: str, x: str) -> str:
        """What the first token reads, with no keys or values made for the others.

        Its query goes backwards through the keys' map, and the tokens' weighted mean forwards
        through the values'.
        """
        (q,) = self._linear(first, layer.query)
        keys, values = (m.weight.view(self._heads, self._width, -1) for m in layer[1:3])
        q = self._op(
            "MatMul", self._op("Reshape", q, [self._heads, 1, -1]), keys / self._width**0.5
        )
        scores = self._op("MatMul", x, self._op("Transpose", q, perm=[1, 2, 0]))
        shares = self._op("Transpose", self._op("Softmax", scores, axis=1), perm=[0, 2, 1])
        means = self._op("Transpose", self._op("MatMul", shares, x), perm=[1, 0, 2])
        mixed = self._op("MatMul", means, values.transpose(1, 2))
        return self._op("Add", self._op("Reshape", mixed, [1, 1, -1]), layer.value.bias)

    @torch.no_grad()
    def save(self, file: Path, classifies: bool) -> None:
        kind, length = self._model.config.model_type, self._op("Shape", "types")
        x = self._embedded(length)
        bias = self._mpnet_bias(length) if kind == "mpnet" else ""
        rows, *ends = self._distances(length) if kind == "deberta-v2" else [""]
        for layer in (every := list(layers(self._model))):
            kept = x
            if classifies and layer is every[-1]:  # its one token costs little in float32
                self._inputs = {m: own for m, own in self._inputs.items() if m in layer[1:3]}
                kept = self._slice(x, 1, [1])
                rows, bias = (each and self._slice(each, 2, [1]) for each in (rows, bias))
            mixed = self._attended(layer, kept, x, bias, rows, *ends)
            x = self._norm(self._op("Add", kept, *self._linear(mixed, layer.output)), layer.norm)
            x = self._norm(self._op("Add", x, self._fed_forward(x, layer)), layer.last_norm)
        if classifies:
            first, between, second = _head(self._model)
            (x,) = self._linear(self._op(between, *self._linear(x, first)), second)
        self._write(x, file)

    def _write(self, output: str, file: Path) -> None:
        declare = helper.make_tensor_value_info
        words = declare("words", TensorProto.FLOAT, [1, "tokens", self._heads * self._width])
        inputs = [words, declare("types", TensorProto.INT64, ["tokens"])]
        outputs = [declare(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "encoder", inputs, outputs)
        sets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=sets, ir_version=9)
        while self._weights:  # one copy of a large model is enough
            model.graph.initializer.append(self._weights.pop())
        onnx.save(model, file, save_as_external_data=True, location=f"{file.stem}.weights")
