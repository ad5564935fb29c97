"""Turning a stream's timestamps into the time that a player shows."""

# In a format that allows jumps, FFmpeg too takes a step this long for a splice, not a pause.
LONGEST_PAUSE = 10.0
LONGEST_JITTER = 0.5


class Clock:
    """Gives times that always rise, whatever the timestamps do."""

    def __init__(self, origin: float | None, may_jump: bool) -> None:
        """`origin` is the timestamp of time zero; without one, the first timestamp is."""
        self._origin = origin
        self._may_jump = may_jump
        self._last: float | None = None
        self.end = 0.0
        """When the latest item stops playing."""

    def time(self, stamp: float | None, duration: float) -> float:
        time = self.end
        if stamp is not None:
            if self._origin is None or (
                self._last is not None
                and self._may_jump
                and not -LONGEST_JITTER < stamp - self._origin - self._last < LONGEST_PAUSE
            ):
                self._origin = stamp - time
            if self._last is None or stamp - self._origin > self._last:
                time = stamp - self._origin
        self._last, self.end = time, time + duration
        return time
