"""From tracks to rows: each appearance with the lines that follow it, and a thumbnail that it may share."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from stream_text.captioning.cues import box_of
from stream_text.imaging.arrays import Pixels
from stream_text.imaging.scaling import fitted
from stream_text.index.rows import Row
from stream_text.tracks import Appearance, Track
from stream_text.types import FrameResult

THUMBNAIL_PIXELS, WEBP_QUALITY = 208 * 117, 30
MOST_FOLLOWING = 2
# Line heights between the lines of one caption.
ROW_GAP, WORD_GAP = 1.3, 3


def webp(bgr: Pixels) -> bytes:
    small = fitted(bgr, THUMBNAIL_PIXELS)[0]
    return cv2.imencode(".webp", small, [cv2.IMWRITE_WEBP_QUALITY, WEBP_QUALITY])[1].tobytes()


def thumbnail(jpeg: bytes) -> bytes:
    return webp(np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR), np.uint8))


def rows_of(tracks: Sequence[Track]) -> tuple[list[tuple[int, Row]], dict[float, bytes]]:
    """Each row with its track's id; and the JPEG file for each time that a row is pictured at."""
    lines = sorted(((shown, track) for track in tracks for shown in track.appearances), key=lambda line: line[0].end)
    following = following_lines([shown for shown, _ in lines])
    rows = []
    pictures: dict[float, bytes] = {}
    for (shown, track), rest in zip(lines, following, strict=True):
        # The shortest-lived come first, and those that stand still through them use their pictures.
        shared = (t for t in reversed(pictures) if shown.start < t < shown.end and track.behaviour.moving < 0.1)
        time = next(shared, shown.best_time if shown.picture else None)
        if shown.picture and time == shown.best_time:
            pictures[time] = shown.picture.frame
        start, end, size = round(shown.start, 3), round(shown.end, 3), (track.width, track.height)
        rows.append(
            (track.id, Row(start, end, shown.text, rest, shown.role, shown.confidence, shown.quad, *size, time))
        )
    return rows, pictures


def rows_of_still(result: FrameResult) -> tuple[list[Row], dict[float, bytes]]:
    """With their thumbnail."""
    frame = result.frame
    lines = [Appearance(0, 1, b.text, round(b.score, 3), "scene", b.quad.tolist(), 0) for b in result.detections]
    rows = [
        Row(0, 0, line.text, rest, line.role, line.confidence, line.quad, frame.width, frame.height, 0)
        for line, rest in zip(lines, following_lines(lines), strict=True)
    ]
    return rows, {0: webp(frame.rgb()[..., ::-1])} if rows else {}


def following_lines(lines: Sequence[Appearance]) -> Iterable[str]:
    """For each line, the texts that a reader would go on to."""
    if not lines:
        return
    left, top, right, bottom = np.array([box_of(line) for line in lines]).T
    starts, ends = np.array([(line.start, line.end) for line in lines]).T
    heights, middles = np.maximum(bottom - top, 1), (top + bottom) / 2
    may_link = np.array([bool(line.text) and line.role != "ticker" for line in lines])

    def next_of(n: int) -> int | None:
        shared = np.minimum(ends, ends[n]) - np.maximum(starts, starts[n])
        unit, beside = np.minimum(heights, heights[n]), np.maximum(left - right[n], left[n] - right)
        is_near = may_link & may_link[n] & (shared > np.minimum(ends - starts, ends[n] - starts[n]) / 2)
        is_near &= beside < WORD_GAP * unit
        in_row = is_near & (abs(middles - middles[n]) < unit / 2) & (left > (left[n] + right[n]) / 2)
        below = is_near & (middles > bottom[n]) & (top - bottom[n] < ROW_GAP * unit)
        for chosen, distance in (in_row, left / heights[n]), (below, np.round(top / heights[n]) + left / 1e5):
            if chosen.any():
                return int(min(np.flatnonzero(chosen), key=lambda m: (distance[m], -shared[m])))
        return None

    nexts = [next_of(n) for n in range(len(lines))]
    for later in nexts:
        texts: list[str] = []
        while later is not None and len(texts) < MOST_FOLLOWING:
            texts.append(lines[later].text or "")
            later = nexts[later]
        yield "\n".join(texts)
