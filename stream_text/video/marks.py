"""Cutting a file at key frames into pieces that can be decoded apart, with the times that one pass would give."""

from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import av

from stream_text.video.clock import is_stray
from stream_text.video.opening import choose_streams, failure, open_container, programs_of
from stream_text.video.packets import Timing, is_image, packets
from stream_text.video.sources import Mark, Selection, Source

# Their timestamps may repeat or be missing, and they can be entered at any byte.
SOUGHT_BY_BYTES = ("mpegts", "h264", "hevc")
FINER = 6  # so many key frames are noted for each one that is chosen


class Outline(NamedTuple):
    program: int | None
    duration: float
    marks: list[Mark]
    """Where each piece but the first begins."""


def outlines(source: Source, seconds: float, on_progress: Callable[[], None]) -> list[Outline]:
    """One for each program, with pieces of about so many seconds. Reads the file, but decodes nothing."""
    with open_container(source, Selection()) as container:
        programs: list[int | None] = [*sorted(programs_of(container))]
        if is_image(container, source):
            return [Outline(None, 0, [])]
        cutters = {}
        for program in programs if len(programs) > 1 else [None]:
            video, audio = choose_streams(container, source.name, program)
            by_bytes, header = container.format.name in SOUGHT_BY_BYTES, video.codec_context.extradata or b""
            cutters[program] = video.index, Cutter(Timing(container, video, audio), seconds, by_bytes, header)
        try:
            with suppress(av.InvalidDataError):  # decoding will meet it too, and tell where
                for packet in packets(container, on_damage=on_progress):
                    on_progress()
                    for index, cutter in cutters.values():
                        if packet.stream_index == index and packet.size:
                            cutter.add(packet)
        except (av.FFmpegError, OSError) as error:
            raise failure(error, source) from None
    return [Outline(program, *cutter.finish()) for program, (_, cutter) in cutters.items()]


class Cutter:
    def __init__(self, timing: Timing, seconds: float, by_bytes: bool, header: bytes) -> None:
        self._timing, self._seconds, self._by_bytes, self._header = timing, seconds, by_bytes, header
        self._clock = timing.clock()
        self._marks: list[Mark] = []
        self._group: list[tuple[float | None, float, tuple[int, int] | None]] = []
        """From one key frame to the next: timestamp, duration, and how to find it if it is the key frame."""
        self._position = 0

    def add(self, packet: "av.Packet[av.stream.Stream]") -> None:
        self._position = max(packet.pos or 0, self._position)
        stamp, key = self._timing.stamp(packet), None
        if packet.is_keyframe:
            self._end_group(self._timing.seconds(packet)[0])
            if stamp is not None or (self._by_bytes and self._timing.is_counted):
                key = stamp or 0, self._position if self._by_bytes else 0
        self._group.append((*self._timing.seconds(packet), key))

    def _end_group(self, next_stamp: float | None = None) -> None:
        """Packets come in the order of decoding, and the clock wants that of showing."""
        group, self._group, clock = self._group, [], self._clock
        if any(stamp is not None for stamp, _, _ in group):
            group = sorted((entry for entry in group if entry[0] is not None), key=lambda entry: entry[0] or 0)
        if len(group) > 1 and is_stray(group[-2][0], group[-1][0], next_stamp):
            group.pop()
        for stamp, duration, key in group:
            time = clock.time(stamp, duration)
            is_due = time >= (self._marks[-1].time if self._marks else 0) + self._seconds / FINER
            if key and is_due and (self._by_bytes or len(clock.origins) == 1):
                origin = None if self._timing.is_counted or stamp is None else stamp - time
                self._marks.append(Mark(time, origin, *key, self._header))

    def finish(self) -> tuple[float, list[Mark]]:
        self._end_group()
        end = max(self._clock.end, 0)
        count = 2 * max(round(end / self._seconds / 2), end > self._seconds / 2)  # even, like a number of cores
        times = [mark.time for mark in self._marks if mark.time < end - self._seconds / FINER]
        chosen = {nearest(times, n * end / count) for n in range(1, count)} if times else set()
        return end, [self._marks[n] for n in sorted(chosen)]


def nearest(times: list[float], time: float) -> int:
    after = min(bisect_left(times, time), len(times) - 1)
    return min(max(after - 1, 0), after, key=lambda n: abs(times[n] - time))
