"""Results as JSON Lines or CSV; docs/formats.md defines the fields."""

import csv
import io
import json
from typing import Any

from stream_text.choices import RowFormat
from stream_text.output.spreadsheets import inert
from stream_text.types import FrameResult

FRAME_COLUMNS = ("source", "frame", "time", "width", "height", "text_frame")
BOX_COLUMNS = ("score", "route", "track", "text")
CSV_COLUMNS = (*FRAME_COLUMNS, *(f"{axis}{corner}" for corner in range(1, 5) for axis in "xy"), *BOX_COLUMNS)


def record(result: FrameResult) -> dict[str, Any]:
    frame = result.frame
    boxes = [
        {
            "quad": box.quad.astype(float).round(1).tolist(),
            "score": round(box.score, 3),
            "route": box.route,
            "track": box.track,
            "text": box.text,
        }
        for box in result.detections
    ]
    values = frame.source, frame.index, round(frame.time, 6), frame.width, frame.height, result.text_frame
    return dict(zip(FRAME_COLUMNS, values, strict=True), boxes=boxes)


def header(row_format: RowFormat) -> str:
    return ",".join(CSV_COLUMNS) + "\r\n" if row_format == "csv" else ""


def rows(result: FrameResult, row_format: RowFormat) -> str:
    """One JSON line; or a CSV row for each box, and one with empty box columns for a frame without any."""
    frame = record(result)
    if row_format == "jsonl":
        return json.dumps(frame) + "\n"
    start = [inert(frame[column]) for column in FRAME_COLUMNS]
    ends = [
        [*(value for corner in box["quad"] for value in corner), *(inert(box[c]) for c in BOX_COLUMNS)]
        for box in frame["boxes"]
    ]
    text = io.StringIO()
    csv.writer(text).writerows(start + end for end in ends or [[None] * (len(CSV_COLUMNS) - len(start))])
    return text.getvalue()
