"""Setting up and driving the codec of one video stream."""

import re
from collections import deque
from typing import TypeAlias, cast

import av
import cv2
import numpy as np
from av.codec.context import ThreadType

from stream_text.machine import available_cores
from stream_text.video.opening import most_pixels
from stream_text.video.sources import Selection

Packet: TypeAlias = "av.Packet[av.VideoStream]"

FULL_HD = 1920 * 1088
MOST_THREADS = 8
# Slow enough to gain from frame threads, and with them they still tell of damage. AV1's decoder has its own.
THREADED = ("h264", "hevc", "vp9")
ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own drop a WebM's transparency
ONE_FOR_ONE = ("h264", "hevc")  # every packet holds a picture, yet one that lacks its references is dropped unsaid
FILLER_STAMP = -(2**62)
# A TIFF's Compression tag, in either byte order, with the value for JPEG.
JPEG_IN_TIFF = re.compile(rb"\x03\x01\x03\0\x01\0\0\0[\x06\x07]\0|\x01\x03\0\x03\0\0\0\x01\0[\x06\x07]")


class TooLargeError(Exception):
    pass


class Decoder:
    def __init__(self, video: av.VideoStream, selection: Selection, is_still: bool) -> None:
        codec = video.codec_context
        self._most_pixels = most_pixels(is_still)
        self._options = {"max_pixels": str(self._most_pixels)}
        if selection.is_draft:
            self._options["skip_loop_filter"] = "all"
        threads = 1 if is_still else frame_threads(codec, selection)
        if codec.name in ALPHA_DECODERS and "1" in (video.metadata.get("alpha_mode"), video.metadata.get("ALPHA_MODE")):
            codec, threads = self._new(ALPHA_DECODERS[codec.name]), 1
        self._is_strict = is_still and codec.name == "mjpeg"  # otherwise half a JPEG passes for a whole one
        codec.options = {**self._options, **({"err_detect": "explode"} if self._is_strict else {})}
        codec.thread_type = ThreadType.FRAME if threads > 1 else ThreadType.SLICE
        # On slice threads, H.264 neither conceals damage nor tells of it.
        if threads > 1 or (codec.name == "h264" and not selection.is_live):
            codec.thread_count = threads
        self.codec = codec
        self.lag = threads - 1
        """How many more packets go in before a packet's result comes out."""
        self._is_one_for_one = codec.name in ONE_FOR_ONE
        self._keys: deque[Packet] = deque(maxlen=2 * MOST_THREADS)
        self._filler: Packet | None = None
        """The latest key frame that is known to decode."""

    def decode(self, packet: "Packet | None") -> tuple[list[av.VideoFrame], bool]:
        """The pictures that are ready, and whether all went well. None drains the codec."""
        if self.lag and packet and packet.is_keyframe:
            self._keys.append(packet)
        try:
            pictures = self.codec.decode(packet)
        except av.FFmpegError as error:
            pixels = self.codec.width * self.codec.height  # most codecs forget a size that they refuse
            if pixels > self._most_pixels or (not pixels and isinstance(error, av.ArgumentError | av.OverflowError)):
                raise TooLargeError from None
            # With threads, only the fillers are left to fail in a drain.
            return self._salvaged(packet) if self._is_strict else [], bool(self.lag and not packet)
        if self.codec.name == "tiff" and packet and JPEG_IN_TIFF.search(memoryview(packet)):  # FFmpeg gives it black
            return read_by_opencv(bytes(packet))
        for picture in pictures:
            while self._keys and picture.key_frame and any(key.pts == picture.pts for key in self._keys):
                self._filler = self._keys.popleft()
        return [picture for picture in pictures if picture.pts != FILLER_STAMP], True

    def owes_picture(self, packet: Packet) -> bool:
        return self._is_one_for_one and not packet.is_discard

    def fillers(self) -> "list[Packet]":
        """To push the last packets out of the threads. PyAV ends a drain at its first error, and loses the rest."""
        if not (key := self._filler or next(iter(self._keys), None)):
            return []
        self.codec.skip_frame = "ALL"
        fillers = [cast(Packet, av.Packet(key.size)) for _ in range(self.lag)]
        for filler in fillers:
            filler.update(bytes(key))  # in FFmpeg's own memory, which its threads can free without the GIL
            filler.pts = FILLER_STAMP
        return fillers

    def _salvaged(self, packet: "Packet | None") -> list[av.VideoFrame]:
        try:
            return self._new(self.codec.name).decode(packet)
        except av.FFmpegError:
            return []

    def _new(self, name: str) -> av.VideoCodecContext:
        codec = av.CodecContext.create(name, "r")
        assert isinstance(codec, av.VideoCodecContext)
        codec.options = {**self._options}
        return codec


def read_by_opencv(image: bytes) -> tuple[list[av.VideoFrame], bool]:
    pixels = cv2.imdecode(np.frombuffer(image, np.uint8), cv2.IMREAD_COLOR)
    return (
        ([], False) if pixels is None else ([av.VideoFrame.from_ndarray(np.asarray(pixels, np.uint8), "bgr24")], True)
    )


def frame_threads(codec: av.VideoCodecContext, selection: Selection) -> int:
    """They delay a live picture, and an index, which thins its frames, has a process on every core already."""
    if selection.is_live or selection.is_thinned or codec.name not in THREADED:
        return 1
    cores = available_cores()
    return min(cores, MOST_THREADS) if cores > 2 or codec.width * codec.height > FULL_HD else 1
