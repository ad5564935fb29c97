"""One image: searched and read in full, since no other frame will show it."""

from stream_text.gating.hue import in_hue
from stream_text.imaging.quads import overlapping
from stream_text.pipeline.levels import boxes_of
from stream_text.pipeline.reading_queue import ReadingQueue
from stream_text.pipeline.search import Search
from stream_text.pipeline.settings import Settings
from stream_text.reading.polarity import is_light_on_dark
from stream_text.reading.reader import with_colour_kept
from stream_text.reading.readings import Reading, vote
from stream_text.reading.strips import View
from stream_text.types import Detection, Frame, FrameResult

ATTEMPTS = 2


def search_still(frame: Frame, search: Search, readings: ReadingQueue | None, settings: Settings) -> FrameResult:
    shared = with_colour_kept(frame)
    result = search(shared)
    lines = read(shared, list(result.detections), readings, settings.track.sure_score)
    if search.refine and (hue := in_hue(shared)):
        known = [line.quad for line, _ in lines]
        hidden = [line for line in search(hue).detections if not overlapping(line.quad, known)]
        lines += read(with_colour_kept(hue), hidden, readings, settings.track.sure_score)
    return FrameResult(frame, boxes_of(frame, lines, settings.level), result.text_frame or bool(lines))


def read(
    frame: Frame, lines: list[Detection], readings: ReadingQueue | None, sure_score: float
) -> list[tuple[Detection, Reading]]:
    """A line that is not sure must read as a word."""
    if not readings:
        return [(line, Reading()) for line in lines]
    views = (View(frame, line.quad, is_light_on_dark(frame, line)) for line in lines)
    promises = [readings.order([view], ATTEMPTS, with_picture=False, on_read=None) for view in views]
    both = zip(lines, (vote(promise.result().readings) for promise in promises), strict=True)
    return [(line, said) for line, said in both if (said.is_legible and len(said.text) > 1) or line.score >= sure_score]
