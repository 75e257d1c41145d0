"""Editing an ONNX file in memory. The `onnx` package would do, but takes seconds to import."""

import functools
from typing import Any

import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

# The fields of onnx.proto that are used here, with their numbers. Protobuf keeps the others.
_SCHEMA = {
    "Model": {"graph": (7, "Graph"), "opsets": (8, "*Opset"), "metadata": (14, "*Entry")},
    "Opset": {"domain": (1, "string"), "version": (2, "int64")},
    "Entry": {"key": (1, "string"), "value": (2, "string")},
    "Graph": {
        "nodes": (1, "*Node"),
        "weights": (5, "*Tensor"),
        "inputs": (11, "*Value"),
        "outputs": (12, "*Value"),
        "shapes": (13, "*Value"),
    },
    "Node": {
        "inputs": (1, "*string"),
        "outputs": (2, "*string"),
        "op": (4, "string"),
        "attributes": (5, "*Attribute"),
        "domain": (7, "string"),
    },
    "Attribute": {"name": (1, "string"), "ints": (8, "*int64"), "type": (20, "int32")},
    "Tensor": {
        "dims": (1, "*int64"),
        "type": (2, "int32"),
        "name": (8, "string"),
        "data": (9, "bytes"),
    },
    "Value": {"name": (1, "string"), "type": (2, "Type")},
    "Type": {"tensor": (1, "TensorType")},
    "TensorType": {"element": (1, "int32")},
}
_ELEMENTS = {"float32": 1, "int8": 3}
_INTS = 7
_RUNTIME_OPS = {"DynamicQuantizeMatMul", "FastGelu"}
_RUNTIME = "com.microsoft"


class Network:
    """A network whose `nodes` may be replaced. Its inputs and outputs take any shape."""

    def __init__(self, file: bytes) -> None:
        self._model = _message("Model").FromString(file)
        self._weights = {tensor.name: tensor for tensor in self._model.graph.weights}
        self._added = 0
        self.metadata = {entry.key: entry.value for entry in self._model.metadata}
        self.nodes: list[Any] = []
        same: dict[str, str] = {}
        for node in self._model.graph.nodes:
            node.inputs[:] = [same.get(name, name) for name in node.inputs]
            if node.op == "Identity":
                same[node.outputs[0]] = node.inputs[0]
            else:
                self.nodes.append(node)

    def weights(self, node: Any) -> np.ndarray:
        """The weights of a convolution or a product, or the bias of a sum."""
        tensor = self._weights[node.inputs[1]]
        return np.frombuffer(tensor.data, np.float32).reshape(tensor.dims)

    def add(self, op: str, *inputs: str | np.ndarray, to: str = "", **attributes: list[int]) -> str:
        """Append a node, and give the name of its output."""
        node = _message("Node")(
            op=op,
            domain=_RUNTIME if op in _RUNTIME_OPS else "",
            inputs=[item if isinstance(item, str) else self._constant(item) for item in inputs],
            outputs=[to or self._name()],
            attributes=[
                {"name": name, "ints": ints, "type": _INTS} for name, ints in attributes.items()
            ],
        )
        self.nodes.append(node)
        return node.outputs[0]

    def repeat(self, node: Any, *inputs: str | np.ndarray, to: str = "") -> str:
        """Append a node with the same attributes as another."""
        output = self.add(node.op, *inputs, to=to)
        self.nodes[-1].attributes.extend(node.attributes)
        return output

    def file(self, *outputs: str) -> bytes:
        used = {name for node in self.nodes for name in node.inputs}
        floats = {"tensor": {"element": _ELEMENTS["float32"]}}
        self._model.opsets.add(domain=_RUNTIME, version=1)
        graph = self._model.graph
        inputs = [value.name for value in graph.inputs]
        for part in (graph.nodes, graph.inputs, graph.outputs, graph.shapes):
            del part[:]
        graph.nodes.extend(self.nodes)
        graph.inputs.extend(_message("Value")(name=name, type=floats) for name in inputs)
        graph.outputs.extend(_message("Value")(name=name) for name in outputs)
        for index in reversed(range(len(graph.weights))):
            if graph.weights[index].name not in used:
                del graph.weights[index]
        return self._model.SerializeToString()

    def _constant(self, array: np.ndarray) -> str:
        return self._model.graph.weights.add(
            name=self._name(),
            dims=array.shape,
            type=_ELEMENTS[array.dtype.name],
            data=array.tobytes(),
        ).name

    def _name(self) -> str:
        self._added += 1
        return f"added.{self._added}"


@functools.cache
def _message(name: str) -> Any:
    return message_factory.GetMessageClass(_pool().FindMessageTypeByName(name))


@functools.cache
def _pool() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="onnx.proto")
    for name, fields in _SCHEMA.items():
        message = file.message_type.add(name=name)
        for field_name, (number, kind) in fields.items():
            label = "LABEL_REPEATED" if kind.startswith("*") else "LABEL_OPTIONAL"
            kind = kind.removeprefix("*")
            typed = {"type_name": kind} if kind in _SCHEMA else {"type": f"TYPE_{kind.upper()}"}
            message.field.add(name=field_name, number=number, label=label, **typed)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return pool
