"""Whether a key frame's box is a line that is known, more of that line, or another."""

from stream_text.imaging import quads
from stream_text.tracking.follower import State
from stream_text.tracking.lines import Line
from stream_text.tracking.matching import extent, from_extent, is_in_row, overhang
from stream_text.tracking.schedule import WALK_BACK
from stream_text.types import Detection, Frame

SETTLED = 2.0  # seconds
# Line heights.
GROWTH, WORD_GAP, LEAST_REMAINDER = 0.4, 1.4, 1.5


def is_back(line: Line, frame: Frame, box: Detection) -> bool:
    """Whether a line that was lost is back: with its own strokes, or as the next figures of a clock or a score."""
    if (misfit := abs(overhang(box.quad, line.quad)).max()) > 1 or line.tape:
        return False
    # A translucent mark looks different on each ground, but keeps its place.
    if line.hold.follower.is_back_in(frame) or (misfit < GROWTH and line.last_seen - line.born > 2 * SETTLED):
        return True
    return frame.time - line.last_seen <= WALK_BACK and shows_figures(line)


def neighbours(line: Line, frame: Frame, boxes: list[Detection]) -> list[Detection]:
    """What comes up beside a clock, or a line that has long stood alone such as a logo, is another line."""
    follower = line.hold.follower
    is_settled = follower.state is State.SAME and frame.time - line.resized > SETTLED
    if follower.is_moving or not (is_settled or (line.earlier_text and shows_figures(line))):
        return []
    left, top, right, bottom = extent(quads.as_quads([box.quad for box in boxes]), line.quad).tolist()
    gap = 0.2 * line.height
    ends = [(left, -gap), (float(quads.widths(line.quad)) + gap, right)]
    return [
        boxes[0]._replace(quad=from_extent([start, top, end, bottom], line.quad), strokes=None)
        for start, end in ends
        if end - start > LEAST_REMAINDER * line.height
    ]


def grown(line: Line, boxes: list[Detection]) -> Detection:
    """The line with what the boxes add at its ends."""
    found = extent(quads.as_quads([box.quad for box in boxes]), line.quad)
    width, height = float(quads.widths(line.quad)), line.height
    box = boxes[0]
    if len(boxes) > 1 or overhang(box.quad, line.quad)[::2].min() < -GROWTH:
        whole = [min(found[0], 0), min(found[1], 0), max(found[2], width), max(found[3], height)]
        box = box._replace(quad=from_extent(whole, line.quad))
    return box


def joined(boxes: list[Detection]) -> Detection:
    """The first box, with those that carry on its row."""
    first = boxes[0]
    row = quads.as_quads([box.quad for box in boxes if is_in_row(box.quad, first.quad, WORD_GAP)])
    return first._replace(quad=from_extent(extent(row, first.quad), first.quad)) if len(row) > 1 else first


def shows_figures(line: Line) -> bool:
    text = line.spell.reading().text
    return 2 * sum(char.isdigit() for char in text) > len(text)
