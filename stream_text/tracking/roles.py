"""What each track is, from its place, motion, style and lifetime, and from the company that it keeps."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median

import numpy as np
from msgspec.structs import replace

from stream_text.choices import Role
from stream_text.imaging import quads
from stream_text.tracks import Appearance, Track

NEIGHBOURS = 24  # tracks on either side, in order of start
# Seconds.
LONGEST_CUE, ALWAYS_LASTING, TOGETHER, RELAY = 12, 30, 0.3, 1.0
# Shares of the picture's height.
LOW, HIGH = 0.6, 0.4
TIME = re.compile(r"\d[:.]\d\d[:.]\d\d|^\d?\d:\d\d( ?[ap]m| [A-Z]{2,4})?$", re.IGNORECASE)
# Full stops, commas and the like, in Latin and East Asian forms; or a speaker's dash.
SPEECH = re.compile("[.?!,\u2026\u3002\uff1f\uff01\uff0c\u3001\u061f][\"'\u201d\u300d]?$|^[-\u2013\u2014>]")
TALL, DEEP = re.compile(r"[^acegmnopqrsuvwxyz\s.,:;\-]"), re.compile(r"[gjpqyç,;()\[\]¿¡Q]")
LATIN_LOOKALIKES = re.compile(r"[ABCEHKMOPTXaceopxy036\W]+")


class Figure:
    """A track's measures."""

    def __init__(self, track: Track, footage: float) -> None:
        self.track, self.behaviour, self.role = track, track.behaviour, track.role
        main = max(track.appearances, key=lambda shown: shown.end - shown.start)
        quad = quads.as_quads(main.quad)[0]
        (self.left, self.top), (self.right, self.bottom) = quad.min(0).tolist(), quad.max(0).tolist()
        self.x, self.y = quad.mean(0).tolist()
        self.height = max(float(quads.heights(quad)), 1)
        self.size = self.height / span_of(main.text)
        angle = abs(float(quads.angles(quad)))
        self.is_level, self.is_square = angle < 0.035, angle < 0.035 or abs(angle - np.pi / 2) < 0.035
        self.texts = [shown.text for shown in track.appearances if shown.text]
        self.longest = main.end - main.start
        self.seconds = sum(shown.end - shown.start for shown in track.appearances)
        self.share = self.seconds / max(footage, 1e-3)
        self.is_strip = track.width > 4 * track.height  # already cropped to its subtitles
        self.is_low = self.y > LOW * track.height or self.is_strip
        self.is_high = self.y < HIGH * track.height
        self.is_centred = self.is_middle(self.x)
        self.is_tiny = self.right - self.left < 0.15 * track.width
        self.is_small = self.right - self.left < 0.35 * track.width and len((track.text or "").split()) <= 4
        self.is_speech = any(SPEECH.search(text) for text in self.texts)
        self.is_plated = self.behaviour.plated > 0.5
        self.rose = any(shown.rose_at is not None for shown in track.appearances)
        self.near: list[Figure] = []

    def is_middle(self, x: float) -> bool:
        return abs(x - self.track.width / 2) < max(0.02 * self.track.width, 0.75 * self.height)

    def is_in_row_with(self, other: "Figure") -> bool:
        gap = max(self.left - other.right, other.left - self.right)
        return bool(abs(self.y - other.y) < self.height / 2 and gap < 3 * self.height) and self.is_sized_like(other)

    def overlap(self, other: "Figure") -> float:
        """Seconds; negative for a gap."""
        return min(self.track.end, other.track.end) - max(self.track.start, other.track.start)

    def is_sized_like(self, other: "Figure") -> bool:
        return 1 / 1.3 < self.size / other.size < 1.3

    def is_aligned_with(self, other: "Figure") -> bool:
        offsets = self.x - other.x, self.left - other.left, self.right - other.right
        return bool(min(map(abs, offsets)) < 0.75 * max(self.height, other.height))

    def is_stacked_with(self, other: "Figure") -> bool:
        gap, is_under = (
            max(self.top - other.bottom, other.top - self.bottom),
            self.left < other.right and other.left < self.right,
        )
        return bool(is_under and gap < 1.2 * max(self.height, other.height)) or self.is_in_row_with(other)

    def peers(self) -> list["Figure"]:
        """Other lines that take its place at other times."""
        return [
            other
            for other in self.near
            if self.overlap(other) < TOGETHER
            and other.behaviour.moving < 0.5
            and abs(self.y - other.y) < 1.8 * self.height
            and self.is_sized_like(other)
            and self.is_aligned_with(other)
            and other.track.text != (self.track.text or "")
        ]

    def companions(self) -> list["Figure"]:
        """Lines that come and go with it."""
        return [
            other
            for other in self.near
            if abs(self.track.start - other.track.start) < TOGETHER and abs(self.track.end - other.track.end) < TOGETHER
        ]


def span_of(text: str | None) -> float:
    """The height of a text's box over that of a line with ascenders and descenders."""
    if not text or max(text) > "\u2e7f":
        return 1.0
    return 0.62 + 0.19 * bool(TALL.search(text)) + 0.19 * bool(DEEP.search(text))


def judged(tracks: Sequence[Track]) -> list[Track]:
    """The tracks of one video in order of start, with their roles. The more of them there are, the surer."""
    if not tracks:
        return []
    footage = max(track.footage[1] for track in tracks) - min(track.footage[0] for track in tracks)
    figures = [Figure(track, footage) for track in sorted(tracks, key=lambda track: (track.start, track.id))]
    for n, figure in enumerate(figures):
        figure.near = figures[max(n - NEIGHBOURS, 0) : n] + figures[n + 1 : n + 1 + NEIGHBOURS]
        row = [figure, *(other for other in figure.companions() if other.is_in_row_with(figure))]
        figure.is_centred |= figure.is_middle((min(part.left for part in row) + max(part.right for part in row)) / 2)
    starts = [figure.track.start for figure in figures]
    for figure in figures:
        outlived = bisect_left(starts, figure.track.end - TOGETHER) - bisect_left(starts, figure.track.start + 0.1)
        figure.role = of_moving(figure) if is_moving(figure) else of_still(figure, outlived)
    for figure in [figure for figure in figures if is_among_graphics(figure)]:
        figure.role = "lower-third"
    follow_house_style(figures)
    for figure in sorted(figures, key=lambda figure: -figure.y):
        for other in figure.companions() if figure.role in ("subtitle", "lower-third") else ():
            if other.y < figure.y + figure.height / 2 and other.is_stacked_with(figure) and other.role != "clock":
                other.role = figure.role if other.role != "logo" or other.is_aligned_with(figure) else "logo"
    return list(marked(figures))


def is_moving(figure: Figure) -> bool:
    return figure.behaviour.moving > 0.5 and not figure.behaviour.slid_in


def of_moving(figure: Figure) -> Role:
    behaviour, (along, up) = figure.behaviour, figure.behaviour.velocity
    if behaviour.attached > 0.5 or not figure.is_square:
        is_roll = figure.is_level and up < -0.5 and abs(along) < 0.02 * -up  # credits take their neighbours along
        return "title" if is_roll else "scene"
    stays_in_view = abs(along) * figure.height * figure.seconds < 0.9 * figure.track.width - figure.right + figure.left
    is_lasting_mark = figure.share > 0.7 and figure.is_small and len(figure.track.appearances) == 1
    if abs(along) > 0.6 and abs(up) < 0.05 * abs(along) and not (is_lasting_mark and stays_in_view):
        return "ticker"
    if abs(up) > 0.3 and abs(along) < 0.05 * abs(up) and (not is_lasting_mark or figure.near):
        return "title"
    return "logo" if figure.share > 0.5 or figure.seconds > ALWAYS_LASTING else "scene"


def of_still(figure: Figure, outlived: int) -> Role:
    """`outlived` counts the tracks that began while it stayed."""
    track, behaviour = figure.track, figure.behaviour
    is_in_place = figure.is_low and figure.is_centred and figure.is_level
    if is_clock(figure, is_in_place):
        return "clock"
    is_steady = len(set(figure.texts)) <= 1 or figure.longest > LONGEST_CUE
    is_lasting = is_steady and (figure.share > 0.7 or figure.seconds > ALWAYS_LASTING)
    if is_lasting and not (is_in_place and figure.longest < LONGEST_CUE and (outlived < 2 or figure.is_speech)):
        return of_lasting(figure)
    peers = figure.peers()
    if not figure.is_level or not (behaviour.laid_on or peers or is_in_place or not is_steady):
        return "title" if figure.is_square and behaviour.laid_on else "scene"
    is_relay = not is_steady or figure.rose or any(figure.overlap(peer) > -RELAY for peer in peers)
    companions = figure.companions()
    if sum(other.is_aligned_with(figure) for other in companions) >= 4 and not figure.is_strip:
        return "title"  # a slide, or a page of credits
    if not figure.is_low:
        is_spoken = figure.is_speech or any(peer.is_speech for peer in peers)
        is_subtitle = (figure.is_centred and figure.is_high and (is_spoken or is_relay)) or (is_relay and is_spoken)
        return "subtitle" if is_subtitle else "title"
    if figure.is_strip or figure.rose or any(peer.rose for peer in peers):
        return "subtitle"
    if behaviour.slid_in or (figure.is_plated and figure.longest > LONGEST_CUE):
        return "lower-third"
    if figure.is_centred:
        return "subtitle" if figure.size < 0.2 * min(track.width, track.height) else "title"
    block = [figure, *(other for other in companions if other.is_stacked_with(figure))]
    if any(line.is_speech for line in block) or (is_relay and 2 * sum(peer.is_speech for peer in peers) > len(peers)):
        return "subtitle"
    if figure.is_plated or any(not line.is_sized_like(figure) for line in block):
        return "lower-third"
    return "subtitle" if peers else "title"


def is_clock(figure: Figure, is_in_place: bool) -> bool:
    texts = figure.texts
    letters = "".join("".join(texts).split())
    digits = sum(char.isdigit() for char in letters) / max(len(letters), 1)
    changes = len({re.sub(r"\D", "", text) for text in texts})
    if is_in_place:
        return digits > 0.6 and changes > 2
    return (digits > 0.3 and changes > 1) or (digits > 0.3 and figure.share > 0.5 and bool(TIME.search(texts[0])))


def of_lasting(figure: Figure) -> Role:
    track = figure.track
    is_at_edge = min(figure.left, track.width - figure.right) < 0.12 * track.width
    is_in_corner = is_at_edge and (figure.is_high or figure.y > 0.75 * track.height)
    is_graphic = figure.behaviour.slid_in or figure.is_plated
    if (
        figure.is_low
        and figure.is_level
        and is_graphic
        and not figure.is_tiny
        and (figure.behaviour.laid_on or figure.left < 0.2 * track.width or not figure.is_small)
    ):
        return "lower-third"
    if not figure.behaviour.laid_on and not (is_in_corner and figure.is_square):
        return "scene"
    return "logo" if figure.is_small or figure.is_low or is_at_edge else "title"


def is_among_graphics(figure: Figure) -> bool:
    """A line on a strap may be centred by chance. The others that the strap shows are not."""
    if figure.role != "subtitle" or figure.is_speech:
        return False
    row = [other.role for other in figure.near if abs(other.y - figure.y) < figure.height / 2]
    return row.count("lower-third") > row.count("subtitle")


def follow_house_style(figures: list[Figure]) -> None:
    """A video sets all its subtitles alike. That brings in those that moved aside, and turns away signs."""
    sure = {f for f in figures if f.role == "subtitle" and f.is_low and f.behaviour.laid_on}
    if not sure:
        return
    size = median(figure.size for figure in sure)
    is_centred = 2 * sum(figure.is_centred for figure in sure) > len(sure)
    for figure in figures:
        is_in_style = 1 / 1.25 < figure.size / size < 1.25 and figure.is_level and figure.longest < LONGEST_CUE
        if figure.role in ("title", "scene") and is_in_style and not is_moving(figure) and figure.is_centred:
            is_alone = not any(o.role == "subtitle" and figure.overlap(o) > TOGETHER for o in figure.near)
            if figure.behaviour.laid_on and (figure.is_speech or (figure.is_high and is_alone)):
                figure.role = "subtitle"
        elif figure.role == "subtitle" and not figure.peers() and not figure.is_speech:
            is_apart = any(
                figure.overlap(other) > TOGETHER and other not in figure.companions()
                for other in figure.near
                if other in sure
            )
            is_odd = is_apart or not is_in_style or (is_centred and not figure.is_centred)
            if is_odd and not figure.behaviour.laid_on:
                figure.role = "scene"


def marked(figures: list[Figure]) -> Iterator[Track]:
    """The tracks with their roles. Where much of a role is in a foreign script, the rest may only look Latin."""
    counts: Counter[tuple[Role, bool]] = Counter()
    for figure in figures:
        for shown in figure.track.appearances:
            counts[figure.role, shown.text is None] += 1

    def with_role(shown: Appearance, role: Role) -> Appearance:
        is_foreign = counts[role, True] >= max(0.7 * counts[role, False], 2)
        if is_foreign and shown.text and (shown.confidence < 0.93 or LATIN_LOOKALIKES.fullmatch(shown.text)):
            return replace(shown, role=role, text=None, confidence=0.0)
        return replace(shown, role=role)

    for figure in figures:
        appearances = tuple(with_role(shown, figure.role) for shown in figure.track.appearances)
        yield replace(figure.track, role=figure.role, appearances=appearances)
