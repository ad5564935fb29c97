"""A container's packets, and what their timestamps mean."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import av
from av.container import InputContainer

from stream_text.spans import Span
from stream_text.video.clock import Clock
from stream_text.video.playlists import Fetcher
from stream_text.video.sources import Source

USUAL_RATE = Fraction(25)
MOST_BAD_READS = 10_000  # in a row
CHUNK_HEADER = 8  # bytes
UNKNOWN_FRAMES = 2**30  # what an AVI says if it was written to a pipe


def fraction(rational: av.AVRational) -> Fraction | None:
    """FFmpeg says "unknown" with 0/0 or 0/1."""
    return Fraction(rational.numerator, rational.denominator) if rational else None


def is_image(container: InputContainer, source: Source) -> bool:
    kind = container.format.name
    return (
        kind in ("image2", "jpeg_mpf")
        or (kind.endswith("_pipe") and not source.location.lower().endswith((".mjpeg", ".mjpg")))
        or container.metadata.get("major_brand") in ("avif", "heic", "mif1")
    )


class AviIndex:
    """FFmpeg times an AVI's frames by counting them, so each lost one would make the rest early."""

    def __init__(self, container: InputContainer) -> None:
        self._entries = {stream.index: stream.index_entries for stream in container.streams.video}
        self._missed = 0

    def restamp(self, packet: "av.Packet[Any]") -> bool:
        """Returns whether frames were lost just before it."""
        entries = self._entries.get(packet.stream_index)
        if not entries or packet.dts is None or packet.pos is None:
            return False
        position, before = packet.pos - CHUNK_HEADER, self._missed
        number = bisect_left(entries, position, key=lambda entry: entry.pos)
        if number < len(entries) and entries[number].pos == position:
            self._missed = max(entries[number].timestamp - packet.dts, 0)
        packet.dts += self._missed
        return self._missed > before


def packets(container: InputContainer, on_damage: Callable[[], None] | None) -> Iterator["av.Packet[Any]"]:
    """With `on_damage`, reading goes on past data that makes no sense."""
    failures, index = 0, AviIndex(container) if container.format.name == "avi" else None
    positions: dict[int, int] | None = {} if container.format.name == "mpegts" else None
    while True:
        try:
            for packet in container.demux():
                failures = 0
                if positions is not None and (position := packet.pos or 0) > 0:
                    # Where the packet ids change, the last frame under the old ones comes at the very end.
                    if position < positions.get(packet.stream_index, 0):
                        continue
                    positions[packet.stream_index] = position
                if index and index.restamp(packet) and on_damage:
                    on_damage()
                yield packet
            return
        except (av.InvalidDataError, av.BlockingIOError):  # a transport stream that has lost its sync gives the second
            failures += 1
            if not on_damage or failures > MOST_BAD_READS:
                raise
            on_damage()


class Timing:
    def __init__(self, container: InputContainer, video: av.VideoStream, audio: av.AudioStream | None) -> None:
        kind = container.format
        # Each program of a multiplex has a clock of its own.
        own = [video, audio] if kind.name == "mpegts" else container.streams
        starts = [
            float(s.start_time * s.time_base)
            for s in own
            if s and s.type in ("video", "audio") and s.start_time is not None and s.time_base
        ]
        self.origin = min(starts, default=None)
        self.playlist = container.io_open if isinstance(container.io_open, Fetcher) else None
        self.holes: list[Span] = self.playlist.holes if self.playlist else []
        """A playlist's segments that could not be had, so far."""
        if self.origin is not None and self.holes and not self.holes[0][0]:
            self.origin -= self.holes[0][1]
        self.may_jump = bool(kind.flags & av.format.Flags.ts_discont.value)
        # AVI keeps only decoding times, which run late by the decoder's delay.
        self.by_decoding_time = kind.name == "avi"
        self.is_counted = self.by_decoding_time or bool(kind.flags & av.format.Flags.no_timestamps.value)
        """Whether a picture's time may depend on those before it."""
        self.rate = fraction(video.guessed_rate) or USUAL_RATE
        self.tick = fraction(video.time_base) or Fraction(1)
        self.length = container.duration / av.time_base if container.duration else None
        is_exact = not self.may_jump and container.duration_estimation_method == "stream"
        self.exact_length = self.length or 0.0 if is_exact and video.frames != UNKNOWN_FRAMES else 0.0
        """Zero unless the file states it."""
        if self.exact_length and kind.name == "avi":  # FFmpeg shortens it to suit a file that is cut
            self.length = self.exact_length = max(self.exact_length, float(video.frames * self.tick))

    def clock(self) -> Clock:
        origin = None if self.by_decoding_time else self.origin
        return Clock(origin, self.may_jump, self.holes, self.exact_length or math.inf)

    def stamp(self, item: "av.Packet[Any] | av.VideoFrame") -> int | None:
        return item.dts if self.by_decoding_time else item.pts

    def seconds(self, item: "av.Packet[Any] | av.VideoFrame") -> tuple[float | None, float]:
        """Its timestamp, and how long it shows."""
        stamp, stated = self.stamp(item), 0 if self.by_decoding_time else item.duration
        numerator, denominator = self.tick.as_integer_ratio()  # Fraction's own arithmetic is slow
        shown = stated * numerator / denominator if stated else self.rate.denominator / self.rate.numerator
        return None if stamp is None else stamp * numerator / denominator, shown
