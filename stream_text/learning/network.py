"""Running an ONNX network."""

from pathlib import Path

import onnxruntime

from stream_text.errors import InputError
from stream_text.imaging.arrays import Floats


class Network:
    """Runs on the calling thread, and may be called from many at once."""

    def __init__(self, path: Path, kind: str = "a model that `stream-text train` made") -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it keeps a plan for every input size that it has met
        options.log_severity_level = 3
        try:
            self._session = onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])
        except OSError as error:
            raise InputError(str(path), str(error.strerror).lower()) from None
        except Exception:  # ONNX Runtime's errors have no closer base class
            raise InputError(str(path), f"not {kind}") from None
        self._input = self._session.get_inputs()[0].name
        self.input_shape: list[int | str | None] = self._session.get_inputs()[0].shape
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def __call__(self, planes: Floats) -> list[Floats]:
        outputs: list[Floats] = self._session.run(None, {self._input: planes})
        return outputs
