"""Cues as subtitle files. Whatever the text holds, a player shows it as text."""

import html
import json
import math
import re
from collections.abc import Callable, Sequence

import pysubs2

from stream_text.captioning.cues import UNREAD, Cue
from stream_text.tracking.figures import span_of

# SubRip and ASS have no escapes that all players know. Full-width forms look the same, and NFKC turns them back.
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
SRT_MARKUP = re.compile(r"[{}\\]|<(?=.*>|\S)|(?<=--)>|&(?=#?\w+;)|(?<=\d):(?=\d\d:\d\d[.,]\d)", re.DOTALL)
ASS_MARKUP = re.compile(r"[{}\\]")


def shown_text(cue: Cue) -> str:
    """Without blank lines or control characters, which an edited tracks file could bring."""
    lines = ("".join(c if c.isprintable() else " " for c in line).strip() for line in (cue.text or "").split("\n"))
    return "\n".join(filter(None, lines)) or UNREAD


def widened(markup: re.Pattern[str], text: str) -> str:
    return markup.sub(lambda found: found[0].translate(FULL_WIDTH), text)


def stamp(seconds: float, point: str = ".") -> str:
    hours, minutes, whole, thousandths = pysubs2.time.ms_to_times(round(seconds * 1000))
    return f"{hours:02}:{minutes:02}:{whole:02}{point}{thousandths:03}"


def srt(cues: Sequence[Cue], first_number: int = 1) -> str:
    return "".join(
        f"{number}\n{stamp(cue.start, ',')} --> {stamp(cue.end, ',')}\n{widened(SRT_MARKUP, shown_text(cue))}\n\n"
        for number, cue in enumerate(cues, first_number)
    )


def vtt(cues: Sequence[Cue]) -> str:
    blocks = (
        f"{stamp(cue.start)} --> {stamp(cue.end)}\n{html.escape(shown_text(cue), quote=False)}\n\n" for cue in cues
    )
    return "WEBVTT\n\n" + "".join(blocks)


def ass(cues: Sequence[Cue]) -> str:
    """Each cue lies where it did in the picture, at its size, with its role as its name."""
    file = pysubs2.SSAFile()
    width, height = cues[0].size if cues else (1280, 720)
    file.info |= {"PlayResX": str(width), "PlayResY": str(height), "WrapStyle": "2"}
    for cue in cues:
        left, top, right, bottom = cue.box
        across, down = width / cue.size[0], height / cue.size[1]
        size = max(math.dist(*line.quad[::3]) / span_of(line.text) for line in cue.lines) * down
        place = rf"{{\an5\pos({(left + right) / 2 * across:.0f},{(top + bottom) / 2 * down:.0f})\fs{size:.0f}}}"
        text = widened(ASS_MARKUP, shown_text(cue)).replace("\n", r"\N")
        file.append(pysubs2.SSAEvent(round(cue.start * 1000), round(cue.end * 1000), place + text, name=cue.role))
    return file.to_string("ass")


def plain_text(cues: Sequence[Cue]) -> str:
    return "\n".join(f"{shown_text(cue)}\n" for cue in cues)


def json_list(cues: Sequence[Cue]) -> str:
    records = [
        {
            "source": cue.source,
            "role": cue.role,
            "start": round(cue.start, 3),
            "end": round(cue.end, 3),
            "text": cue.text,
            "confidence": cue.confidence,
            "box": cue.box,
        }
        for cue in cues
    ]
    return json.dumps(records, indent=1, ensure_ascii=False) + "\n"


def continuation(name: str, cue: Cue, number: int, is_first: bool) -> str:
    """What to add to a file for one more cue."""
    text = srt([cue], number) if name == "srt" else WRITERS[name]([cue])
    if name == "txt":
        return text + "\n"
    if is_first or name == "srt":
        return text
    return text.removeprefix(vtt([])) if name == "vtt" else text[text.index("\nDialogue:") + 1 :]


WRITERS: dict[str, Callable[[Sequence[Cue]], str]] = {
    "srt": srt,
    "vtt": vtt,
    "ass": ass,
    "txt": plain_text,
    "json": json_list,
}
