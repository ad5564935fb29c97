"""Lines that crawl: their text is on a tape, and their box grows at one end as it leaves at the other."""

import numpy as np

from stream_text.imaging import quads
from stream_text.tracking.lines import Line
from stream_text.tracking.matching import extent, from_extent, is_in_row
from stream_text.tracking.ring import Ring
from stream_text.tracking.tape import Tape
from stream_text.types import Detection


def start_if_crawling(line: Line, ring: Ring) -> None:
    speed = line.crawl_speed()
    if speed and not line.tape and line.evidence["attached"] <= line.evidence["moves"] / 2:
        line.tape = Tape(speed < 0, line.height)
        here = float(line.quad[0, 0])
        for earlier in ring:
            if (seen := earlier.sightings.get(line)) and seen.spell is line.spell:
                earlier.sightings[line] = seen._replace(tape=line.tape, travel=float(seen.box.quad[0, 0]) - here)


def extend(line: Line, ring: Ring, boxes: list[Detection]) -> None:
    """A crawl reaches as far as the search sees it, but never into the headline before or after."""
    shown = quads.as_quads([box.quad for box in boxes]).clip(0, (ring[-1].frame.width, np.inf), dtype=np.float32)
    left, top, right, bottom = extent(shown, line.quad).tolist()
    for other in ring[-1].sightings:
        if other is not line and is_in_row(other.quad, line.quad, np.inf):
            start, _, end, _ = extent(other.quad, line.quad).tolist()
            if start + end > quads.widths(line.quad):
                right = min(right, start - line.height / 2)
            else:
                left = max(left, end + line.height / 2)
    if bottom - top > 1.6 * line.height:
        top, bottom = 0, line.height
    if right - left > line.height / 2:
        ring.renew(line, boxes[0]._replace(quad=from_extent([left, top, right, bottom], line.quad)))
