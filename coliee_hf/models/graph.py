"""An encoder as an ONNX graph that reads one unpadded text.

A traced export keeps work that this graph drops: a classifier's last layer serves the first token
alone, and DeBERTa's relative positions are projected once, and not for each text.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from onnx import TensorProto

from coliee_hf.models.nodes import Nodes
from coliee_hf.models.quantizing import LinearMaps
from coliee_hf.models.runtime import MAX_TOKENS

_LARGEST_TABLE = 12_000_000
"""Words × width. An English MiniLM's three tables take 70 MB, and save 2% of its time."""

_MERGING_LAYERS, _NEVER_MERGED = 2, 32
"""In each, two thirds of the tokens and so many more stay apart. MiniLM's logits move by .04."""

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


def can_merge(model: Any) -> bool:
    """A merged token has no position, so attention must not depend on any."""
    is_deep = len([*layers(model)]) > _MERGING_LAYERS + 1
    return is_deep and model.config.model_type not in ("deberta-v2", "mpnet")


class Graph:
    """From the tokens' `ids`, their embeddings (`words`) and `types`, to logits or token states.

    Args:
        model: In float32, on the CPU.
        inputs, careful: Those of `LinearMaps`. With no inputs, the graph is exact.
        merges: In a classifier's last layers, let one token stand for those that matter least.
    """

    def __init__(
        self, model: Any, inputs: dict[Any, np.ndarray], careful: bool = False, merges: bool = False
    ) -> None:
        self._model, self._merges, self._nodes = model, merges, Nodes()
        self._maps = LinearMaps(self._nodes, inputs, careful)
        self._op, self._linear = self._nodes.op, self._maps.linear
        self._heads = model.config.num_attention_heads
        self._width = model.config.hidden_size // self._heads

    def _norm(self, x: str, norm: Any, outputs: int = 1) -> list[str]:
        """The normed states; as further outputs, each token's mean and its scale."""
        inputs = x, norm.weight, norm.bias
        return self._nodes.outputs(outputs, "LayerNormalization", *inputs, epsilon=norm.eps)

    def _slice(self, x: Any, axis: int, end: Any, start: Any = None) -> str:
        return self._op("Slice", x, start or [0], end, [axis])

    def _embedded(self, length: str) -> tuple[str, str]:
        """The first layer's input, and what its norm multiplied each token by."""
        embeddings = self._model.base_model.embeddings
        x, first = "words", _FIRST_POSITION.get(self._model.config.model_type, 0)
        if getattr(embeddings, "token_type_embeddings", None) is not None:
            x = self._op(
                "Add", x, self._op("Gather", embeddings.token_type_embeddings.weight, "types")
            )
        if embeddings.position_embeddings is not None:
            table = embeddings.position_embeddings.weight[first : first + MAX_TOKENS]
            x = self._op("Add", x, self._slice(table, 0, length))
        x, _, scale = self._norm(x, embeddings.LayerNorm, 3)
        return x, scale

    def _looks_up(self, layer: Layer) -> bool:
        config = self._model.config
        is_small = config.vocab_size * config.hidden_size <= _LARGEST_TABLE
        return config.model_type == "bert" and is_small and self._maps.is_rounded(layer.query)

    def _looked_up(self, layer: Layer, length: str, scale: str) -> str:
        """A BERT's first attention, with its queries, keys and values from tables.

        The norm before them is linear but for its `scale`, so words and places are mapped apart.
        """
        embeddings = self._model.base_model.embeddings
        norm, positions = embeddings.LayerNorm, embeddings.position_embeddings.weight
        places = (embeddings.token_type_embeddings.weight[:, None] + positions).flatten(0, 1)
        words, places = (
            (table - table.mean(1, keepdim=True)) * norm.weight
            for table in (embeddings.word_embeddings.weight, places)
        )
        rows = self._op("Mul", "types", len(positions))
        rows = self._op("Add", rows, self._slice([*range(len(positions))], 0, length))
        mapped = []
        for linear in layer[:3]:
            word = self._op("Gather", (words @ linear.weight.T).half(), "ids")
            place = self._op("Gather", places @ linear.weight.T, rows)
            both = self._op("Add", self._op("Cast", word, to=TensorProto.FLOAT), place)
            mapped.append(self._op("Mul", both, scale))
        bias = torch.cat([linear(norm.bias) for linear in layer[:3]])
        return self._op("MultiHeadAttention", *mapped, bias, num_heads=self._heads)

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

    def _attended(
        self, layer: Layer, kept: str, x: str, bias: str, rows: str = "", *ends: str
    ) -> str:
        """What the `kept` tokens, which are all or some, read from all."""
        if kept == x:
            q, k, v = self._linear(x, layer.query, layer.key, layer.value)
        else:
            q, k, v = *self._linear(kept, layer.query), *self._linear(x, layer.key, layer.value)
        bias = self._disentangled(layer, q, k, rows, *ends) if rows else bias
        scale = (self._width * (3 if rows else 1)) ** -0.5
        heads = {"q_num_heads": self._heads, "kv_num_heads": self._heads}
        return self._op("Attention", q, k, v, bias, scale=scale, **heads)

    def _first_attends(self, layer: Layer, x: str, log_counts: str) -> str:
        """What the first token reads, with no keys or values made for the others.

        Its query goes backwards through the keys' map, and what it reads through the values' map.
        """
        (q,) = self._linear(self._slice(x, 1, [1]), layer.query)
        keys = layer.key.weight.view(self._heads, self._width, -1) / self._width**0.5
        q = self._op("MatMul", self._op("Reshape", q, [self._heads, 1, -1]), keys)
        scores = self._op("MatMul", x, self._op("Transpose", q, perm=[1, 2, 0]))
        scores = self._op("Transpose", scores, perm=[0, 2, 1])
        shares = self._op("Softmax", self._op("Add", scores, log_counts) if log_counts else scores)
        values = layer.value.weight.view(self._heads, self._width, -1)
        means = self._op("Transpose", self._op("MatMul", shares, x), perm=[1, 0, 2])
        mixed = self._op("MatMul", means, values.transpose(1, 2))
        return self._op("Add", self._op("Reshape", mixed, [1, 1, -1]), layer.value.bias)

    def _merged(self, layer: Layer, x: str, counts: str) -> tuple[str, str]:
        """Token merging: those that the first token reads least in this layer become their mean.

        It gives the tokens that are left, and the `counts` of how many each stands for.
        """
        op, length = self._op, self._op("Shape", counts)
        # The first token's query, backwards through the keys' map and summed over the heads
        first = op("MatMul", op("Gather", x, 0, axis=1), layer.query.weight.T @ layer.key.weight)
        first = op("Reshape", op("Add", first, layer.query.bias @ layer.key.weight), [-1, 1])
        read = self._slice(op("Reshape", op("MatMul", x, first), [-1]), 0, length, [1])
        _, order = self._nodes.outputs(2, "TopK", read, others := op("Sub", length, [1]))
        order = op("Concat", [0], op("Add", order, [1]), axis=0)
        apart = op("Add", op("Sub", length, op("Div", length, [3])), [_NEVER_MERGED])
        apart = op("Min", apart, others)
        most, least = self._slice(order, 0, apart), self._slice(order, 0, length, apart)
        total = op("ReduceSum", weights := op("Gather", counts, least))
        shares = op("Reshape", op("Div", weights, total), [1, 1, -1])
        mean = op("MatMul", shares, op("Gather", x, least, axis=1))
        tokens = op("Concat", op("Gather", x, most, axis=1), mean, axis=1)
        return tokens, op("Concat", op("Gather", counts, most), total, axis=0)

    @torch.no_grad()
    def save(self, file: Path, classifies: bool) -> None:
        kind, length = self._model.config.model_type, self._op("Shape", "types")
        x, scale = self._embedded(length)
        bias = self._mpnet_bias(length) if kind == "mpnet" else ""
        rows, *ends = self._distances(length) if kind == "deberta-v2" else [""]
        every, counts = [*layers(self._model)], ""
        for layer in every:
            kept, is_last = x, classifies and layer is every[-1]
            log_counts = counts and self._op("Log", counts)
            if is_last:
                self._maps.reads_one_token(layer.query, layer.output, layer.expand, layer.contract)
                kept = self._slice(x, 1, [1])
                rows, bias = (each and self._slice(each, 2, [1]) for each in (rows, bias))
            elif self._merges and layer in every[-1 - _MERGING_LAYERS :]:
                kept, counts = self._merged(layer, x, counts or self._op("Expand", 1.0, length))
            if is_last and not (rows or bias):
                mixed = self._first_attends(layer, x, log_counts)
            elif layer is every[0] and kept == x and self._looks_up(layer):
                mixed = self._looked_up(layer, length, scale)
            elif log_counts:
                shape = self._op("Concat", self._op("Shape", counts), [1], axis=0)
                mixed = self._attended(layer, kept, x, self._op("Expand", log_counts, shape))
            else:
                mixed = self._attended(layer, kept, x, bias, rows, *ends)
            change = self._maps.after_attention(mixed, layer.output)
            (x,) = self._norm(self._op("Add", kept, change), layer.norm)
            change = self._maps.fed_forward(x, layer.expand, layer.contract)
            (x,) = self._norm(self._op("Add", x, change), layer.last_norm)
        if classifies:
            first, between, second = _head(self._model)
            (x,) = self._linear(self._op(between, *self._linear(x, first)), second)
        numbers = {name: (TensorProto.INT64, ["tokens"]) for name in ("ids", "types")}
        words = TensorProto.FLOAT, [1, "tokens", self._heads * self._width]
        self._nodes.save(file, {"words": words, **numbers}, x)
