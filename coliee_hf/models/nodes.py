"""Writing an ONNX graph, one operation at a time."""

from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

_FUSED = {"FastGelu", "Gelu", "MatMulIntegerToFloat", "MultiHeadAttention"}


def array(tensor: Any) -> np.ndarray:
    return tensor.detach().numpy()


class Nodes:
    """An operation's input is the name of an earlier output, or else a constant."""

    def __init__(self) -> None:
        self._names = count()
        self._nodes: list[Any] = []
        self._weights: list[Any] = []

    def _name(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        constant = array(value) if torch.is_tensor(value) else np.asarray(value)
        constant = constant.astype(np.float32) if constant.dtype == float else constant
        constant = constant.astype(np.int64) if isinstance(value, list | int) else constant
        self._weights.append(numpy_helper.from_array(constant, f"w{next(self._names)}"))
        return self._weights[-1].name

    def outputs(self, number: int, kind: str, *inputs: Any, **attributes: Any) -> list[str]:
        domain, names = "com.microsoft" * (kind in _FUSED), [*map(self._name, inputs)]
        outputs = [f"t{next(self._names)}" for _ in range(number)]
        self._nodes.append(helper.make_node(kind, names, outputs, domain=domain, **attributes))
        return outputs

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        return self.outputs(1, kind, *inputs, **attributes)[0]

    def save(self, file: Path, inputs: dict[str, tuple[int, list[Any]]], output: str) -> None:
        """Each input has its type and shape."""
        declare = helper.make_tensor_value_info
        declared = [declare(name, *form) for name, form in inputs.items()]
        outputs = [declare(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "encoder", declared, outputs)
        sets = [helper.make_opsetid("", 23), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=sets, ir_version=11)
        while self._weights:  # one copy of a large model is enough
            model.graph.initializer.append(self._weights.pop())
        onnx.save(model, file, save_as_external_data=True, location=f"{file.stem}.weights")
