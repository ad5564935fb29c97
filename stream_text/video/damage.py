"""Which stretches of a video could not be decoded, or were built on pictures that could not."""

import math
from collections import deque

import av
from av.video.frame import PictureType

from stream_text.spans import Span, merged
from stream_text.video.clock import LONGEST_JITTER
from stream_text.video.skips import Sign

NEAR_SECONDS = 1.0
DECODER_DELAY = 16  # pictures from before the damage may still come out after it
THINNED_GAP = 0.5  # seconds


class Damage:
    def __init__(self, start: float, lag: int, is_thinned: bool) -> None:
        """`lag` is how many packets late the decoder answers."""
        self._start = self._good_until = start
        self._least_gap = THINNED_GAP if is_thinned else 0
        self._spans: list[Span] = []
        self._is_open = self._awaits_key_packet = self._awaits_key_picture = False
        self._wary = 0
        self._in_decoder = deque([(False, Sign.NONE)] * lag)
        self._owed: deque[float] = deque(maxlen=2 * DECODER_DELAY)
        self._last_stamp = math.inf
        self.is_at_key = False
        """Whether the decoder's next answer is to a key frame."""

    def note(self, spreads: bool = True) -> None:
        """Something after the last good picture is lost. If it spreads, so is all up to the next key frame."""
        self._is_open, self._wary = True, DECODER_DELAY
        self._awaits_key_packet |= spreads
        self._awaits_key_picture |= spreads

    def see_packet(self, is_key: bool, before: Sign, owed: float | None = None) -> None:
        """`owed` is its timestamp, if a picture must come of it."""
        self._in_decoder.append((is_key, before))
        self.is_at_key, before = self._in_decoder.popleft()
        if before is Sign.LOSS:
            self.note()
        elif before is Sign.DOUBT:
            self._wary = DECODER_DELAY
        self._awaits_key_packet &= not self.is_at_key
        if owed is not None:
            self._owed.append(owed)

    def see_picture(self, picture: av.VideoFrame, stamp: float | None, time: float, duration: float) -> None:
        self._wary -= 1
        if time > self._good_until + max(1.5 * duration, self._least_gap):
            self._is_open |= self._wary > 0 or (stamp is not None and self._has_dropped(stamp))
        self._last_stamp = math.inf if stamp is None else stamp
        if self._last_stamp in self._owed:
            self._owed.remove(self._last_stamp)
        if picture.is_corrupt:
            self.note(spreads=False)
            self._awaits_key_picture |= picture.pict_type != PictureType.B
        elif not self._awaits_key_picture or (picture.key_frame and not self._awaits_key_packet):
            self._spans = self.spans(time) if self._is_open else self._spans
            self._is_open, self._awaits_key_picture, self._good_until = False, False, max(time + duration, self._start)

    def is_overdue(self, stamp: float | None) -> bool:
        """After damage a picture may come out behind later ones. To make room for it would delay all the rest."""
        return self._wary > 0 and stamp is not None and 0 <= self._last_stamp - stamp <= LONGEST_JITTER

    def see_end(self, after: Sign) -> None:
        self._is_open |= after is Sign.LOSS or self._has_dropped(math.inf)

    def _has_dropped(self, stamp: float) -> bool:
        """Since the last picture. One packet may be only its second field."""
        return sum(self._last_stamp < owed < stamp for owed in self._owed) > 1

    def spans(self, until: float) -> list[Span]:
        if not self._is_open or until <= self._start:
            return self._spans
        return self._spans[:-1] + merged([*self._spans[-1:], (min(self._good_until, until), until)], NEAR_SECONDS)
