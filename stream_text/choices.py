"""The named choices. They stand apart so that the command line can list them without loading numpy."""

from typing import Literal

Method = Literal[
    "auto",
    "wavelet",
    "fourier",
    "sobel",
    "er",
    "mser",
    "edge-mser",
    "fastext",
    "canny",
    "cluster",
    "adaboost",
    "neural",
]
ReaderName = Literal["neural", "glyph"]
Gate = Literal["map", "fitted", "thesis", "none"]
Level = Literal["line", "word", "char"]
Role = Literal["subtitle", "lower-third", "ticker", "logo", "clock", "title", "scene"]
Script = Literal["cyrillic", "greek", "korean", "arabic", "devanagari", "thai", "tamil", "telugu", "kannada"]
Color = Literal["bgr", "rgb"]
Redo = Literal["unread", "failed", "outdated"]
Protocol = Literal["deteval", "iou", "nereu", "chars", "read"]
Split = Literal["train", "check"]
RowFormat = Literal["jsonl", "csv"]
CaptionFormat = Literal["srt", "vtt", "ass", "txt", "json"]

STANDARD_OUTPUT = ("-", "/dev/stdout")
