"""Setting up and driving the codec of one video stream."""

import re
from typing import TypeAlias

import av
import cv2
import numpy as np
from av.codec.context import ThreadType

from stream_text.machine import available_cores
from stream_text.video.sources import Selection

Packet: TypeAlias = "av.Packet[av.VideoStream]"

FULL_HD = 1920 * 1088
MOST_THREADS = 8
# Slow enough to gain from frame threads, and with them they still tell of damage. AV1's decoder has its own.
THREADED = ("h264", "hevc", "vp9")
ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own drop a WebM's transparency
FILLER_STAMP = -(2**62)
# A TIFF's Compression tag, in either byte order, with the value for JPEG.
JPEG_IN_TIFF = re.compile(rb"\x03\x01\x03\0\x01\0\0\0[\x06\x07]\0|\x01\x03\0\x03\0\0\0\x01\0[\x06\x07]")


class TooLargeError(Exception):
    pass


class Decoder:
    def __init__(self, video: av.VideoStream, selection: Selection, is_still: bool, most_pixels: int) -> None:
        codec = video.codec_context
        self._options = {"max_pixels": str(most_pixels)}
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
        self._filler: bytes | None = None

    def decode(self, packet: "Packet | None") -> tuple[list[av.VideoFrame], bool]:
        """The pictures that are ready, and whether all went well. None drains the codec."""
        if self.lag and packet and packet.is_keyframe and not self._filler:
            self._filler = bytes(packet)
        try:
            pictures = self.codec.decode(packet)
        except av.FFmpegError as error:
            if isinstance(error, av.ArgumentError | av.OverflowError) and not self.codec.width:
                raise TooLargeError from None
            return self._salvaged(packet) if self._is_strict else [], False
        if self.codec.name == "tiff" and packet and JPEG_IN_TIFF.search(memoryview(packet)):  # FFmpeg gives it black
            pixels = cv2.imdecode(np.frombuffer(packet, np.uint8), cv2.IMREAD_COLOR)
            return ([], False) if pixels is None else ([av.VideoFrame.from_ndarray(np.asarray(pixels), "bgr24")], True)
        return [picture for picture in pictures if picture.pts != FILLER_STAMP], True

    def fillers(self) -> "list[Packet]":
        """To push the last packets out of the threads. PyAV ends a drain at its first error, and loses the rest."""
        if not self._filler:
            return []
        self.codec.skip_frame = "ALL"
        fillers: list[Packet] = [av.Packet(self._filler) for _ in range(self.lag)]
        for filler in fillers:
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


def frame_threads(codec: av.VideoCodecContext, selection: Selection) -> int:
    """They delay a live picture, and an index, which thins its frames, has a process on every core already."""
    if selection.is_live or selection.is_thinned or codec.name not in THREADED:
        return 1
    cores = available_cores()
    return min(cores, MOST_THREADS) if cores > 2 or codec.width * codec.height > FULL_HD else 1
