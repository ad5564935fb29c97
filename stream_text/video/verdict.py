"""Whether an input was read whole, and if not, the error that says what was lost."""

import math

import av

from stream_text.errors import InputError, ReadError
from stream_text.spans import Span, described, merged
from stream_text.video.damage import Damage
from stream_text.video.endings import is_cut_short
from stream_text.video.opening import failure, too_large
from stream_text.video.packets import Timing
from stream_text.video.sources import Source

# Sound and pictures seldom end together, and stated lengths are rounded.
SHORTFALL_SECONDS = 0.5


class Verdict:
    def __init__(self, source: Source, kind: str, timing: Timing, damage: Damage, is_still: bool) -> None:
        self._source, self._kind, self._timing, self._damage, self._is_still = source, kind, timing, damage, is_still
        self._last_packet_end = 0.0
        self._is_last_packet_short = False
        self.has_met_too_large = False

    def see_packet(self, packet: "av.Packet[av.stream.Stream]") -> None:
        if packet.size:  # a broadcast's packets are marked at splices too
            self._is_last_packet_short = packet.is_corrupt and not self._timing.may_jump
        if packet.pts is not None and packet.time_base:
            end = float((packet.pts + (packet.duration or 0)) * packet.time_base)
            self._last_packet_end = max(self._last_packet_end, end)

    def on_nothing(self, broken: Exception | None) -> InputError:
        """For an input that gave no picture."""
        if self.has_met_too_large:
            return too_large(self._source.name, self._is_still)
        return failure(broken or av.InvalidDataError(0, ""), self._source)

    def check_whole(self, start: float, reached: float, broken: Exception | None) -> None:
        """For an input that was read to its end, or until `broken` was raised."""
        name, stated = self._source.name, self._timing.exact_length
        damaged = self._lost(start, reached)
        lost = merged([*damaged, (reached, max(self._timing.length or 0, reached))])
        earlier = [span for span in damaged if span[0] < reached - SHORTFALL_SECONDS]
        besides = f", and is damaged from {described(earlier)}" if earlier else ""
        if broken or (self._timing.playlist and self._timing.playlist.has_stopped_early):
            error = failure(broken or TimeoutError(), self._source)
            cause = error.cause if isinstance(error, ReadError) else "the data is damaged"
            raise type(error)(name, f"breaks off at {reached:.1f} s: {cause}{besides}", lost)
        # A stated length counts from zero in some formats and from the first timestamp in others.
        is_short = max(self._last_packet_end, reached) < stated - SHORTFALL_SECONDS - 1 / self._timing.rate
        if is_short or self._is_last_packet_short or is_cut_short(self._source.path, self._kind):
            length = f" of {stated:.1f} s" if round(stated, 1) > round(reached, 1) else ""
            raise InputError(name, f"is cut short: it ends at {reached:.1f} s{length}{besides}", lost)
        self._check(self._lost(start, max(reached, self._timing.length or 0)))

    def check_part(self, start: float, end: float) -> None:
        self._check(self._lost(start, end, end))

    def _lost(self, start: float, reached: float, end: float = math.inf) -> list[Span]:
        holes = (hole for hole in self._timing.holes if hole[0] < end and hole[1] > start)
        return merged([*self._damage.spans(max(reached, 1e-3)), *holes])

    def _check(self, lost: list[Span]) -> None:
        if not lost:
            return
        name = self._source.name
        if self._is_still:
            cause = "is damaged or cut short, so part of the picture may be missing"
        elif self.has_met_too_large:
            cause = f"is left out from {described(lost)}: {too_large(name, is_still=False).cause}"
        else:
            cause = f"{'lacks segments' if self._timing.holes else 'is damaged'} from {described(lost)}"
        raise InputError(name, cause, lost)
