"""From decoded frames to the pictures that a player would show."""

import threading
from collections.abc import Iterator
from functools import partial

import av
import numpy as np
from av.filter import Graph
from av.sidedata.sidedata import SideDataContainer
from av.video.reformatter import VideoReformatter

from stream_text.imaging.arrays import Pixels
from stream_text.imaging.colour import to_grey, without_alpha
from stream_text.types import Frame

HDR_TRANSFERS = (16, 18)  # PQ and HLG
BT709, FULL_RANGE = 1, 2
PLAIN_LUMA = ("yuv420p", "yuv422p", "yuv444p")
NO_TURN = False, 1, 1


class Deinterlacer:
    """One progressive frame out for each frame in, a frame late once fields appear."""

    def __init__(self) -> None:
        self._graph: Graph | None = None
        self._layout = (0, 0, "")

    def push(self, frame: av.VideoFrame) -> Iterator[av.VideoFrame]:
        layout = frame.width, frame.height, frame.format.name
        if layout != self._layout:
            yield from self.flush()
            self._layout = layout
        if self._graph is None and frame.interlaced_frame and min(frame.width, frame.height) >= 16:
            graph = self._graph = Graph()
            source = graph.add_buffer(
                width=frame.width, height=frame.height, format=frame.format, time_base=frame.time_base
            )
            graph.link_nodes(
                source, graph.add("bwdif", "mode=send_frame:deint=interlaced"), graph.add("buffersink")
            ).configure()
        if self._graph is None:
            yield frame
        else:
            yield from self._filter(self._graph, frame)

    def flush(self) -> Iterator[av.VideoFrame]:
        graph, self._graph = self._graph, None
        if graph is not None:
            yield from self._filter(graph, None)

    @staticmethod
    def _filter(graph: Graph, frame: av.VideoFrame | None) -> Iterator[av.VideoFrame]:
        graph.vpush(frame)
        while True:
            try:
                yield graph.vpull()
            except (av.BlockingIOError, av.EOFError):
                return


class FrameMaker:
    """Makes one stream's frames upright, with square pixels and full-range levels."""

    def __init__(self, source: str, pixel_aspect: float, is_still: bool) -> None:
        self._source = source
        self._pixel_aspect = pixel_aspect
        self._is_still = is_still
        # Kept, since setting one up costs more than using it: seconds, for HDR.
        self._to_grey, self._to_colour = VideoReformatter(), VideoReformatter()
        self._colour_lock = threading.Lock()

    def make(self, decoded: av.VideoFrame, index: int, time: float, duration: float) -> Frame:
        width, turn = max(1, round(decoded.width * self._pixel_aspect)), display_turn(decoded)
        rgb = partial(self._to_rgb, decoded, width, turn)
        plane, is_limited = decoded.planes[0], False
        if decoded.format.name in PLAIN_LUMA and width == decoded.width and turn == NO_TURN and plane.line_size > 0:
            luma = np.asarray(plane, np.uint8).reshape(-1, plane.line_size)[: decoded.height, :width]
            luma.flags.writeable, is_limited = False, decoded.color_range != FULL_RANGE
        elif has_alpha(decoded):
            luma = to_grey(rgb())
        else:
            luma = upright(self._to_grey.reformat(decoded, width=width, format="gray", threads=1), turn)
        return Frame(self._source, index, time, luma, rgb, self._is_still, duration, is_limited)

    def _to_rgb(self, frame: av.VideoFrame, width: int, turn: tuple[bool, int, int]) -> Pixels:
        convert = partial(self._to_colour.reformat, frame, width=width, threads=1)
        with self._colour_lock:
            if has_alpha(frame):
                return without_alpha(upright(convert(format="rgba"), turn))
            if frame.color_trc in HDR_TRANSFERS:
                return upright(convert(format="rgb24", dst_color_trc=BT709, dst_color_primaries=BT709), turn)
            return upright(convert(format="rgb24"), turn)


def has_alpha(frame: av.VideoFrame) -> bool:
    return frame.format.has_palette or any(component.is_alpha for component in frame.format.components)


def display_turn(frame: av.VideoFrame) -> tuple[bool, int, int]:
    """Whether to swap the axes, then the step along y and along x: all eight EXIF orientations."""
    # `frame.side_data` would tie the frame into a cycle, and its memory would wait for the garbage collector.
    matrix = SideDataContainer(frame).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    if matrix is None:
        return NO_TURN
    xx, xy, _, yx, yy = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    swapped = abs(xy) > abs(xx)
    down, right = (xy, yx) if swapped else (yy, xx)
    return swapped, -1 if down < 0 else 1, -1 if right < 0 else 1


def upright(frame: av.VideoFrame, turn: tuple[bool, int, int]) -> Pixels:
    """Always a copy: the frame's own memory may be a picture that the decoder still predicts from."""
    swapped, down, right = turn
    pixels = frame.to_ndarray()
    return np.array((pixels.swapaxes(0, 1) if swapped else pixels)[::down, ::right], np.uint8, order="C")
