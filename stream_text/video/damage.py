"""Which stretches of a video could not be decoded."""

import math

import av

from stream_text.spans import Span, merged

NEAR_SECONDS = 1.0
DECODER_DELAY = 16  # pictures from before the damage may still come out after it
# Readers of these formats pass over damage in silence. A jump in both bytes and time gives it away.
RESYNCING = ("matroska", "mpeg", "flv")
LEAST_SKIP_BYTES, LEAST_SKIP_SECONDS, FRAMING = 4096, 0.5, 1.25


class Damage:
    def __init__(self, kind: str, start: float) -> None:
        self._resyncs = kind.startswith(RESYNCING)
        self._start = self._good_until = start
        self._spans: list[Span] = []
        self._is_open = False
        self._wary = 0
        self._expected: float | None = None
        self._latest = -math.inf

    def note(self) -> None:
        """Something after the last good picture is lost."""
        self._is_open, self._wary = True, DECODER_DELAY

    def see_picture(self, time: float, duration: float, is_corrupt: bool) -> None:
        self._wary -= 1
        if is_corrupt:
            self.note()
        else:
            self._is_open |= self._wary > 0 and time > self._good_until + LEAST_SKIP_SECONDS
            self._spans = self.spans(time) if self._is_open else self._spans
            self._is_open, self._good_until = False, max(time + duration, self._start)

    def see_packet(self, packet: "av.Packet[av.stream.Stream]", is_video: bool) -> None:
        if not self._resyncs:
            return
        if is_video and packet.pts is not None and packet.time_base and (packet.pos or -1) >= 0:
            time, position = float(packet.pts * packet.time_base), packet.pos or 0
            has_skipped = self._expected is not None and position > self._expected + LEAST_SKIP_BYTES
            if has_skipped and time > self._latest + LEAST_SKIP_SECONDS:
                self.note()
            self._expected, self._latest = position, max(time, min(self._latest, time + NEAR_SECONDS))
        if self._expected is not None:
            self._expected += FRAMING * packet.size

    def spans(self, until: float) -> list[Span]:
        if not self._is_open or until <= self._start:
            return self._spans
        return self._spans[:-1] + merged([*self._spans[-1:], (min(self._good_until, until), until)], NEAR_SECONDS)
