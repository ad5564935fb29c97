"""Which stretches of a video could not be decoded, or were built on pictures that could not."""

import math
from collections import deque

import av
from av.video.frame import PictureType

from stream_text.spans import Span, merged

NEAR_SECONDS = 1.0
DECODER_DELAY = 16  # pictures from before the damage may still come out after it
# Readers of these formats pass over damage in silence. A jump in both bytes and time gives it away.
RESYNCING = ("matroska", "mpeg", "flv")
LEAST_SKIP_BYTES, LEAST_SKIP_SECONDS, FRAMING = 4096, 0.5, 1.25
SPLICE_PACKETS = 3  # a transport stream's packet count also breaks at a splice, but then a key frame comes at once


class Damage:
    def __init__(self, kind: str, start: float, lag: int) -> None:
        """`lag` is how many packets the decoder's answers come late."""
        self._resyncs, self._counts_packets = kind.startswith(RESYNCING), kind == "mpegts"
        self._start = self._good_until = start
        self._spans: list[Span] = []
        self._is_open = self._awaits_key_packet = self._awaits_key_picture = False
        self._wary = 0
        self._in_decoder = deque([(False, False)] * lag)
        """For each packet: whether it is a key frame, and whether something before it was lost."""
        self._has_skipped = False
        self._suspect = 0
        self._expected: float | None = None
        self._latest = -math.inf

    def note_skip(self) -> None:
        """The reader passed over something after the last packet."""
        self._has_skipped = True

    def note(self, spreads: bool = True) -> None:
        """Something after the last good picture is lost. If it spreads, so is all up to the next key frame."""
        self._is_open, self._wary = True, DECODER_DELAY
        self._awaits_key_packet |= spreads
        self._awaits_key_picture |= spreads

    def see_picture(self, picture: av.VideoFrame, time: float, duration: float) -> None:
        self._wary -= 1
        if picture.is_corrupt:
            self.note(spreads=False)
            self._awaits_key_picture |= picture.pict_type != PictureType.B
        elif not self._awaits_key_picture or (picture.key_frame and not self._awaits_key_packet):
            self._is_open |= self._wary > 0 and time > self._good_until + LEAST_SKIP_SECONDS
            self._spans = self.spans(time) if self._is_open else self._spans
            self._is_open, self._awaits_key_picture, self._good_until = False, False, max(time + duration, self._start)

    def see_packet(self, packet: "av.Packet[av.stream.Stream]", is_video: bool) -> None:
        if self._resyncs:
            self._look_for_skip(packet, is_video)
        if not is_video:
            return
        if self._counts_packets:
            self._has_skipped |= self._suspect == 1 and not packet.is_keyframe
            self._suspect = 0 if packet.is_keyframe else max(self._suspect - 1, 0)
            self._suspect = self._suspect or SPLICE_PACKETS * packet.is_corrupt
        self._in_decoder.append((packet.is_keyframe, self._has_skipped))
        self._has_skipped = False
        is_key, follows_loss = self._in_decoder.popleft()
        if follows_loss:
            self.note()
        self._awaits_key_packet &= not is_key

    def _look_for_skip(self, packet: "av.Packet[av.stream.Stream]", is_video: bool) -> None:
        if is_video and packet.pts is not None and packet.time_base and (packet.pos or -1) >= 0:
            time, position = float(packet.pts * packet.time_base), packet.pos or 0
            has_skipped = self._expected is not None and position > self._expected + LEAST_SKIP_BYTES
            self._has_skipped |= has_skipped and time > self._latest + LEAST_SKIP_SECONDS
            self._expected, self._latest = position, max(time, min(self._latest, time + NEAR_SECONDS))
        if self._expected is not None:
            self._expected += FRAMING * packet.size

    def see_end(self) -> None:
        if self._has_skipped or self._suspect:
            self.note()

    def spans(self, until: float) -> list[Span]:
        if not self._is_open or until <= self._start:
            return self._spans
        return self._spans[:-1] + merged([*self._spans[-1:], (min(self._good_until, until), until)], NEAR_SECONDS)
