"""Stretches of time in seconds, or of a line."""

from collections.abc import Iterable

Span = tuple[float, float]

MOST_NAMED = 3


def merged(spans: Iterable[Span], gap: float = 0.01) -> list[Span]:
    """In order, with those that are closer than `gap` made one."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start - joined[-1][1] < gap:
            joined[-1] = joined[-1][0], max(joined[-1][1], end)
        else:
            joined.append((start, end))
    return joined


def described(spans: list[Span]) -> str:
    named = ", ".join(f"{start:.1f} to {max(end, round(start, 1) + 0.1):.1f} s" for start, end in spans[:MOST_NAMED])
    return named + (f" and in {len(spans) - MOST_NAMED} more places" if len(spans) > MOST_NAMED else "")
