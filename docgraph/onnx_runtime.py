"""The one place that starts ONNX Runtime."""

import ctypes
import os
from collections.abc import Mapping
from pathlib import Path
from weakref import WeakSet

import numpy as np

_threaded = WeakSet[object]()


def _keep_for_ever() -> None:
    """Freeing a session waits for its threads to end, and a fork has none of them to end."""
    for session in _threaded:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))


os.register_at_fork(after_in_child=_keep_for_ever)


class Session:
    """An ONNX network on the CPU. Threads may share it."""

    def __init__(self, network: Path | bytes, threads: int = 1) -> None:
        # ONNX Runtime reports to its makers unless this is set before it starts.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Its threads would spin on the cores that reading needs.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 3
        # Its memory plans are made for each shape of input, and here shapes seldom repeat.
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            network, options, providers=["CPUExecutionProvider"]
        )
        if threads > 1:
            _threaded.add(self._session)
        self._inputs = {each.name: each.shape for each in self._session.get_inputs()}

    def width_of(self, name: str) -> int:
        """The last dimension of an input."""
        return self._inputs[name][-1]

    def run(self, arrays: Mapping[str, np.ndarray | None]) -> list[np.ndarray]:
        """Its outputs. Arrays that it has no use for are left out."""
        return self._session.run(None, {name: arrays[name] for name in self._inputs})
