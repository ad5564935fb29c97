"""The folders of numbered pictures that `detect --explain` writes."""

import itertools
import math
import re
from collections.abc import Sequence
from pathlib import Path

import cv2

from stream_text.errors import OutputError
from stream_text.imaging.stages import Stage
from stream_text.output.files import Claims, writing
from stream_text.types import FrameResult
from stream_text.video.sources import Source

LEAST_SECONDS_APART = 1.0


class StagePictures:
    """FOLDER/INPUT-METHOD/01-input.png and so on. A video has a folder within that for each frame that is explained."""

    def __init__(self, folder: Path, claims: Claims) -> None:
        claims.claim(folder / "01-input.png")  # fails now if nothing can be written there
        self.folder, self._claims = folder, claims
        self._own, self._taken = folder, set[str]()
        self._last_time, self._tracks = -math.inf, set[int | None]()

    def start(self, source: Source, method: str) -> None:
        name = self.folder / source.short_name.parent / f"{source.short_name.stem}-{method}"
        numbered = (Path(f"{name}-{number}") for number in itertools.count(2))
        self._own = next(own for own in itertools.chain([name], numbered) if str(own).casefold() not in self._taken)
        self._taken.add(str(self._own).casefold())
        self._last_time, self._tracks = -math.inf, set()

    def wants(self, result: FrameResult) -> bool:
        """An input's first frame, and then those that show a line that the last one did not."""
        is_new = self._last_time == -math.inf or not self._tracks.issuperset(result.detections.tracks)
        return is_new and result.frame.time >= self._last_time + LEAST_SECONDS_APART

    def write(self, result: FrameResult, stages: Sequence[Stage]) -> None:
        frame = result.frame
        self._last_time, self._tracks = frame.time, set(result.detections.tracks)
        folder = self._own if frame.is_still else self._own / f"frame-{frame.index:06}"
        for number, (name, picture) in enumerate(stages, 1):
            file = self._claims.claim(folder / f"{number:02}-{re.sub(r'[^a-z0-9]+', '-', name.lower()).strip('-')}.png")
            is_encoded, data = cv2.imencode(".png", picture[..., ::-1] if picture.ndim == 3 else picture)
            if not is_encoded:
                raise OutputError(f"{file.path}: the picture is too large for PNG")
            with writing(file.working_path):
                file.prepare().write_bytes(data.tobytes())
            file.finish(is_whole=True)
