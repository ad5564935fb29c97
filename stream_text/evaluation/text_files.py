"""The text files of the ICDAR competitions and of MSRA-TD500: one file a picture, and one line a box."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from stream_text.errors import InputError
from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats
from stream_text.jsonl import numbered_lines
from stream_text.labels import TruthBox

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
ILLEGIBLE = "###"


@dataclass(frozen=True)
class Layout:
    """So many numbers, and then the rest of the line."""

    name: str
    numbers: int
    box: Callable[[list[float], str], TruthBox]
    is_rotated: bool = False
    is_commented: bool = False
    """Whether a "#" before a line marks a box to ignore."""

    def parse(self, line: str) -> TruthBox | None:
        """One line keeps to one separator, so that a decimal comma cannot pass for two numbers."""
        is_marked = self.is_commented and line.startswith("#")
        for separator in r"\s*,\s*", r"\s*;\s*", r"\s+":
            pattern = separator.join([rf'(?:"\s*)?({NUMBER})"?'] * self.numbers) + f"(?:{separator}(.*))?"
            if found := re.fullmatch(pattern, line[is_marked:].strip()):
                *numbers, rest = found.groups("")
                if self.numbers == 4 and re.match(f"{NUMBER}{separator}{NUMBER}", rest):
                    return None  # eight corners, cut short
                box = self.box([float(number) for number in numbers], rest)
                return msgspec.structs.replace(box, ignore=True) if is_marked else box
        return None


def _box(quad: Floats | list[float], word: str = "", **others: object) -> TruthBox:
    if cell := re.fullmatch(r'"([^"]*(?:""[^"]*)+)"[,;\s]*', word):  # quoted once more, by a spreadsheet
        word = cell[1].replace('""', '"').strip()
    if quoted := re.fullmatch(r'"(.*)"[,;\s]*', word):
        word = re.sub(r'\\(["\\])', r"\1", quoted[1])
    is_illegible = word.rstrip(",; ") == ILLEGIBLE  # a spreadsheet may end its lines with a separator
    fields = {"quad": np.reshape(quad, (4, 2)).tolist(), "text": word or None, "ignore": is_illegible}
    return msgspec.convert(fields | others, TruthBox, strict=False)


def _upright(numbers: list[float], word: str, **others: object) -> TruthBox:
    left, top, right, bottom = numbers
    if right < left or bottom < top:
        raise ValueError("the numbers are left, top, right and bottom, but the box ends before it starts")
    right, bottom = right + 1, bottom + 1  # the files name the last pixel
    return _box([left, top, right, top, right, bottom, left, bottom], word, **others)


def _turned(numbers: list[float], rest: str) -> TruthBox:
    _, is_difficult, left, top, width, height, angle = numbers
    if rest or is_difficult not in (0, 1) or not 0 <= min(width, height) <= max(map(abs, numbers)) < 1e6:
        raise ValueError("the numbers are index, difficult (0 or 1), x, y, width, height and angle")
    corners = quads.from_boxes([-width, -height, width, height])[0] / 2 @ quads.axes(angle)
    return _box(corners + np.array([left + width / 2, top + height / 2], np.float32), ignore=bool(is_difficult))


def _character(numbers: list[float], char: str) -> TruthBox:
    return _upright(numbers[5:], char, colour=numbers[:3])


ICDAR_2013 = Layout('ICDAR 2013 (left, top, right, bottom, "word")', 4, _upright)
ICDAR_2015 = Layout("ICDAR 2015 (eight corner coordinates, word)", 8, _box, is_rotated=True)
TD500 = Layout("MSRA-TD500 (index difficult x y width height angle)", 7, _turned, is_rotated=True)
CHARACTERS = Layout('ICDAR 2013 (R G B x y left top right bottom "character")', 9, _character, is_commented=True)


def read_boxes(path: Path, layouts: list[Layout]) -> tuple[list[TruthBox], Layout | None]:
    """The boxes, and which of the layouts the file has. Its first line decides."""
    boxes: list[TruthBox] = []
    for number, line in numbered_lines(path):
        if not line.strip(" \t\r\n,;"):
            continue
        try:
            box, layout = next((box, layout) for layout in layouts if (box := layout.parse(line.strip())))
        except StopIteration:
            expected = " or ".join(layout.name for layout in layouts)
            raise InputError(str(path), f"line {number}: not a box of {expected}") from None
        except (ValueError, msgspec.ValidationError) as error:
            raise InputError(str(path), f"line {number}: {error}") from None
        boxes.append(box)
        layouts = [layout]
    return boxes, layouts[0] if boxes else None
