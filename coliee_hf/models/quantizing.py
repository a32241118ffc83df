"""A graph's linear maps, in int8 with little loss."""

from typing import Any, NamedTuple, Self

import numpy as np

from coliee_hf.models.nodes import Nodes, array

_LEVELS = 127
_OUTLIER_SHARE = 48


class _Map(NamedTuple):
    """A linear map, with a row of weights for each input."""

    weight: np.ndarray
    bias: np.ndarray

    @classmethod
    def of(cls, linear: Any) -> Self:
        return cls(array(linear.weight).T, array(linear.bias))

    def rounded(self, means: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """int8 weights, each output's step, and a bias that takes back what rounding adds."""
        # AVX2 adds the products of two neighbouring inputs in 16 bits, so their sum must fit too.
        pairs = self.weight[:-1:2] + self.weight[1::2]
        largest = np.maximum(abs(self.weight).max(axis=0), abs(pairs).max(axis=0, initial=0))
        step = largest.clip(min=1e-12) / _LEVELS
        rounded = np.rint(self.weight / step).astype(np.int8)
        return rounded, step, self.bias + means @ (self.weight - rounded * step)


def _outliers(products: np.ndarray) -> np.ndarray:
    """As in LLM.int8(), the few channels with the largest products stay in float32."""
    return np.sort(np.argsort(-products)[: len(products) // _OUTLIER_SHARE])


class LinearMaps:
    """Adds torch's linear maps to a graph.

    Args:
        inputs: For each map that is to run in int8, each input's mean and largest size.
        careful: Scale each token on its own, and keep every map's outliers, as DeBERTa needs.
    """

    def __init__(self, nodes: Nodes, inputs: dict[Any, np.ndarray], careful: bool) -> None:
        self._inputs, self._careful = inputs, careful
        self._nodes, self._op = nodes, nodes.op

    def is_rounded(self, linear: Any) -> bool:
        return linear in self._inputs

    def reads_one_token(self, *maps: Any) -> None:
        """Such maps cost little in float32, where a careful graph so leaves them."""
        if self._careful:
            self._inputs = {m: seen for m, seen in self._inputs.items() if m not in maps}

    def linear(self, x: str, *maps: Any) -> list[str]:
        """Linear maps of one input."""
        if maps[0] not in self._inputs:
            return [self._op("Add", self._op("MatMul", x, m.weight.T), m.bias) for m in maps]
        return self._smoothed(x, self._inputs[maps[0]], [*map(_Map.of, maps)])

    def after_attention(self, x: str, output: Any) -> str:
        """Its inputs are of like size, so only a careful graph spends time on smoothing them."""
        if self._careful or output not in self._inputs:
            return self.linear(x, output)[0]
        return self._products(x, [_Map.of(output).rounded(self._inputs[output][0])])[0]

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
        size = self._op("Add", self._op("ReduceMax", self._op("Abs", scaled), [-1]), 1e-6)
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
        levels, scale, zero = self._nodes.outputs(3, "DynamicQuantizeLinear", x)
        return [
            self._op("MatMulIntegerToFloat", levels, weight, scale, step, zero, "", bias)
            for weight, step, bias in maps
        ]

    def fed_forward(self, x: str, expand: Any, contract: Any) -> str:
        """Most of a BERT's error would come from its outlying neurons, so they are made apart."""
        if self._careful or expand not in self._inputs:
            gelu = "FastGelu" if expand in self._inputs else "Gelu"
            return self.linear(self._op(gelu, *self.linear(x, expand)), contract)[0]
        first, second = _Map.of(expand), _Map.of(contract)
        means, sizes = self._inputs[contract]
        kept = _outliers(sizes * abs(second.weight).max(axis=1))
        rest = np.setdiff1d(range(len(sizes)), kept)
        parts = [_Map(first.weight[:, own], first.bias[own]) for own in (kept, rest)]
        few, many = (
            self._op("FastGelu", y) for y in self._smoothed(x, self._inputs[expand], parts)
        )
        rounded = _Map(second.weight[rest], second.bias).rounded(means[rest])
        exact = self._op("MatMul", few, second.weight[kept])
        return self._op("Add", exact, *self._products(many, [rounded]))
