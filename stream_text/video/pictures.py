"""From decoded frames to the pictures that a player would show."""

import threading
from collections.abc import Hashable, Iterator
from functools import lru_cache, partial

import av
import numpy as np
from av.container import InputContainer
from av.filter import Graph
from av.sidedata.sidedata import SideDataContainer
from av.video.reformatter import VideoReformatter

from stream_text.imaging.arrays import Pixels
from stream_text.imaging.colour import to_grey, without_alpha
from stream_text.types import Frame
from stream_text.video.opening import MOST_PIXELS

HDR_TRANSFERS = (16, 18)  # PQ and HLG
BT709, FULL_RANGE = 1, 2
PLAIN_LUMA = ("yuv420p", "yuv422p", "yuv444p")
NO_TURN = False, 1, 1
MOST_PIXEL_ASPECT = 8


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

    def __init__(self, source: str, is_still: bool, opacity: av.VideoFrame | None) -> None:
        """`opacity` is a picture of its own in an AVIF."""
        self._source = source
        self._opacity = opacity
        self._is_still = is_still
        # Kept, since setting one up costs more than using it.
        self._to_grey, self._to_colour = VideoReformatter(), (VideoReformatter(), threading.Lock())

    def make(self, decoded: av.VideoFrame, index: int, time: float, duration: float, width: int) -> Frame:
        """`width` is the one that makes its pixels square."""
        turn = display_turn(decoded)
        rgb = partial(self._to_rgb, decoded, width, turn)
        plane, is_limited = decoded.planes[0], False
        is_plain = decoded.format.name in PLAIN_LUMA and not self._opacity
        if is_plain and width == decoded.width and turn == NO_TURN and plane.line_size > 0:
            luma = np.asarray(plane, np.uint8).reshape(-1, plane.line_size)[: decoded.height, :width]
            luma.flags.writeable, is_limited = False, decoded.color_range != FULL_RANGE
        elif self._opacity or has_alpha(decoded):
            luma = to_grey(rgb())
        else:
            luma = upright(self._to_grey.reformat(decoded, width=width, format="gray", threads=1), turn)
        return Frame(self._source, index, time, luma, rgb, self._is_still, duration, is_limited)

    def _to_rgb(self, frame: av.VideoFrame, width: int, turn: tuple[bool, int, int]) -> Pixels:
        is_hdr = frame.color_trc in HDR_TRANSFERS
        layout = frame.width, frame.height, width, frame.format.name, frame.color_trc
        reformatter, lock = tone_mapper(layout) if is_hdr else self._to_colour
        convert = partial(reformatter.reformat, frame, width=width, threads=1)
        with lock:
            if self._opacity:
                layers = convert(format="rgb24"), self._opacity.reformat(width, frame.height, "gray")
                return without_alpha(np.dstack([upright(layer, turn) for layer in layers]))
            if has_alpha(frame):
                return without_alpha(upright(convert(format="rgba"), turn))
            if is_hdr:
                return upright(convert(format="rgb24", dst_color_trc=BT709, dst_color_primaries=BT709), turn)
            return upright(convert(format="rgb24"), turn)


@lru_cache(maxsize=4)
def tone_mapper(_layout: Hashable) -> "tuple[VideoReformatter, threading.Lock]":
    """Its tables take seconds to make, so inputs that are alike share one."""
    return VideoReformatter(), threading.Lock()


class PixelShape:
    """How wide a stream's pixels are. A broadcast changes that between programmes."""

    def __init__(self, video: av.VideoStream, may_change: bool) -> None:
        self._codec = video.codec_context
        self._aspect = float(video.sample_aspect_ratio or 1)
        self._may_change = may_change

    def square_width(self, picture: av.VideoFrame) -> int:
        """For each picture as it leaves the codec, which by then may have read further headers."""
        if picture.key_frame and self._may_change:
            self._aspect = float(self._codec.sample_aspect_ratio or 1)
        is_credible = 1 / MOST_PIXEL_ASPECT <= self._aspect <= MOST_PIXEL_ASPECT
        return max(1, round(picture.width * self._aspect)) if is_credible else picture.width


def separate_opacity(container: InputContainer, video: av.VideoStream) -> av.VideoFrame | None:
    """Of a still image. The container is left at its start."""
    for stream in container.streams.video:
        if stream.index != video.index and stream.metadata.get("title") == "Alpha" and stream.codec_context:
            stream.codec_context.options = {"max_pixels": str(MOST_PIXELS)}
            opacity = next(container.decode(stream), None)
            container.seek(0)
            return opacity
    return None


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
