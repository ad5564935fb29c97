"""Joining what the pieces of a file each saw of one appearance."""

import sqlite3
from difflib import SequenceMatcher

from rapidfuzz import fuzz

from stream_text.index.folding import words
from stream_text.index.rows import Row, add_rows, delete_rows, load_rows

NEAR, SLIVER, STUB = 0.25, 0.6, 1.0  # seconds
LEAST_SHARED = 4  # characters that two parts of a headline must have in common


def join_pieces(db: sqlite3.Connection, source: int) -> None:
    """In order of time, whichever piece was done first, so that the rows are the same on every run."""
    seams = db.execute("SELECT program, start FROM pieces WHERE source = ? AND start > 0 ORDER BY 1, 2", [source])
    going_on: dict[int, Row] = {}
    last = 0, 0.0
    for program, seam in seams.fetchall():
        begun = last[1] if last[0] == program else 0
        within = "a.source = ? AND a.program = ? AND start >= ? AND start < ?"
        earlier = (going_on if begun else {}) | load_rows(db, within, (source, program, begun - 1e-3, seam - 1e-3))
        earlier = {number: row for number, row in earlier.items() if row.end > seam - NEAR}
        going_on, last = {}, (program, seam)
        for number, after in load_rows(db, within, (source, program, seam - 1e-3, seam + NEAR)).items():
            pairs = ((n, row) for n, before in earlier.items() if (row := joined(before, after)))
            if pair := next(pairs, None):
                del earlier[pair[0]]
                for part in pair[0], number:
                    delete_rows(db, "id", part)
                going_on[add_rows(db, source, program, [pair[1]], {})[0]] = pair[1]
    db.execute(
        """DELETE FROM thumbnails WHERE source = ?1
        AND id NOT IN (SELECT thumbnail FROM appearances WHERE source = ?1 AND thumbnail IS NOT NULL)""",
        [source],
    )


def joined(before: Row, after: Row) -> Row | None:
    brief, main = sorted((before, after), key=lambda row: row.end - row.start)
    (xs, ys), (other_xs, other_ys) = (zip(*row.quad, strict=True) for row in (before, after))
    is_in_row = min(max(ys), max(other_ys)) - max(min(ys), min(other_ys)) > (max(ys) - min(ys)) / 2
    is_in_place = is_in_row and min(max(xs), max(other_xs)) > max(min(xs), min(other_xs))
    first, second = ("".join(words(row.text or "")) for row in (before, after))
    text = main.text
    if "ticker" in (before.role, after.role):
        is_stub = not brief.text and brief.end - brief.start < STUB  # too little of it was on screen to read
        text = main.text if is_stub else stitched(before.text or "", after.text or "")
        if not is_in_row or not text:
            return None
        main = main._replace(role="ticker")
    elif first != second:
        is_misread = fuzz.ratio(first, second) > 80 and not (first + second).isdigit() and brief.confidence < 0.9
        if not is_in_place or not (is_misread or (not brief.text and brief.end - brief.start < SLIVER)):
            return None
    elif not is_in_place and not (first and "scene" in (before.role, after.role)):
        return None
    return main._replace(start=before.start, end=after.end, text=text)


def stitched(head: str, tail: str) -> str | None:
    """Each has what was on screen at the seam, but for a glyph or two at the edges."""
    shared = SequenceMatcher(None, head, tail, autojunk=False).find_longest_match()
    is_overlap = len(head) - shared.a - shared.size < LEAST_SHARED and shared.b < LEAST_SHARED
    if shared.size < LEAST_SHARED or not (is_overlap or shared.size > 0.6 * min(len(head), len(tail))):
        return None
    return head[: shared.a + shared.size] + tail[shared.b + shared.size :]
