"""Writing pictures, and the sound that came with them, to a video file."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from stream_text.imaging.arrays import Pixels
from stream_text.imaging.scaling import resized
from stream_text.video.decoding import Media, Sound

CONTAINERS = {".mp4": "mp4", ".mkv": "matroska", ".mov": "mov"}
TICK = Fraction(1, 90_000)
# A quick preset and two threads: x264 would otherwise outweigh the search in both time and memory.
X264_OPTIONS = {"preset": "superfast", "crf": "21", "bf": "0", "threads": "2"}
LIVE_X264 = {"preset": "ultrafast", "tune": "zerolatency", "crf": "25", "threads": "1", "g": "50"}
# Half a second at a time.
FRAGMENTS = {"movflags": "empty_moov+default_base_moof", "frag_duration": "500000", "flush_packets": "1"}
AS_IT_COMES = {"mp4": FRAGMENTS, "mov": FRAGMENTS, "matroska": {"cluster_time_limit": "500", "flush_packets": "1"}}
BT709, LIMITED_RANGE = 1, 1


class VideoWriter:
    """H.264 with each frame at its source time. The first frame sets the size."""

    def __init__(self, path: Path, container: str, media: Media, size: tuple[int, int], is_live: bool = False) -> None:
        """A live file plays however its writing ends."""
        self._container = av.open(
            f"file:{path}", "w", container, container_options=AS_IT_COMES[container] if is_live else None
        )
        self._size = size
        options = X264_OPTIONS | LIVE_X264 if is_live else X264_OPTIONS
        self._video = self._container.add_stream("libx264", media.rate, options=options)
        codec = self._video.codec_context
        codec.width, codec.height = (side + side % 2 for side in size)
        codec.time_base, codec.pix_fmt = TICK, "yuv420p"
        codec.colorspace, codec.color_range = BT709, LIMITED_RANGE
        self._audio = (
            self._container.add_stream_from_template(media.soundtrack.template, opaque=True)
            if media.soundtrack
            else None
        )
        self._to_yuv = VideoReformatter()
        self._last_pts = self._last_sound = -(2**62)
        self._duration = 0
        self._container.start_encoding()  # a header that cannot be written fails here, and leaves nothing to close

    def write(self, rgb: Pixels, time: float, duration: float) -> None:
        if rgb.shape[1::-1] != self._size:
            scale = min(self._size[0] / rgb.shape[1], self._size[1] / rgb.shape[0])
            rgb = resized(rgb, rgb.shape[1] * scale, rgb.shape[0] * scale)
        codec = self._video.codec_context
        if rgb.shape[:2] != (codec.height, codec.width):
            rgb = np.pad(rgb, ((0, codec.height - rgb.shape[0]), (0, codec.width - rgb.shape[1]), (0, 0)))
        picture = av.VideoFrame.from_numpy_buffer(rgb, format="rgb24")
        frame = self._to_yuv.reformat(
            picture, format="yuv420p", dst_colorspace=BT709, dst_color_range=LIMITED_RANGE, threads=1
        )
        frame.pts = self._last_pts = max(round(time / TICK), self._last_pts + 1)
        frame.time_base, self._duration = TICK, round(duration / TICK)
        self._mux(frame)

    def _mux(self, frame: av.VideoFrame | None) -> None:
        for packet in self._video.encode(frame):
            packet.duration = self._duration  # x264 drops it; only the last frame's matters
            self._container.mux(packet)

    def write_sound(self, sound: Sound) -> None:
        packet = sound.packet
        # Muxers refuse time that runs backwards, as it can for a packet or two at a splice.
        if self._audio and packet.dts is not None and packet.dts > self._last_sound:
            self._last_sound, packet.stream = packet.dts, self._audio
            self._container.mux(packet)

    def close(self) -> None:
        with self._container:
            self._mux(None)
