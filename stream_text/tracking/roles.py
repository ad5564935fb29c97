"""What each track is, from its place, motion, style and lifetime, and from the company that it keeps."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median

from msgspec.structs import replace

from stream_text.choices import Role
from stream_text.tracking.figures import PROSE, TOGETHER, Figure
from stream_text.tracking.lines import SLOWEST_CRAWL
from stream_text.tracking.runs import FLEETING, SHORTEST_CRAWL
from stream_text.tracks import Appearance, Track

NEIGHBOURS = 24  # tracks on either side, in order of start
HABIT = 6  # subtitles nearby that set a style
# Seconds.
LONGEST_CUE, ALWAYS_LASTING, RELAY = 12, 30, 1.0
TIME = re.compile(r"\d[:.]\d\d[:.]\d\d|^\d?\d:\d\d( ?[ap]m| [A-Z]{2,4})?$", re.IGNORECASE)
LATIN_LOOKALIKES = re.compile(r"[ABCEHKMOPTXaceopxy036\W]+")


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
    for figure, role in [(figure, role_of_row(figure)) for figure in figures]:
        figure.role = role
    follow_house_style(figures)
    for figure in sorted(figures, key=lambda figure: -figure.y):
        for other in figure.companions() if figure.role in ("subtitle", "lower-third") else ():
            is_above = other.y < figure.y + figure.height / 2 and other.is_stacked_with(figure)
            if (
                is_above
                and other.role != "clock"
                and not (other.role == "subtitle" and other.is_centred and other.is_speech)
            ):
                other.role = figure.role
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
    if is_crawl(figure) and (figure.is_plated or not (is_lasting_mark and stays_in_view)):
        return "ticker"
    if abs(up) > 0.3 and abs(along) < 0.05 * abs(up) and (not is_lasting_mark or figure.near):
        return "title"
    return "logo" if figure.share > 0.5 or figure.seconds > ALWAYS_LASTING else "scene"


def of_still(figure: Figure, outlived: int) -> Role:
    """`outlived` counts the tracks that began while it stayed."""
    is_in_place = figure.is_low and figure.is_centred and figure.is_level
    if is_clock(figure, is_in_place):
        return "clock"
    is_steady = len(set(figure.texts)) <= 1 or figure.longest > LONGEST_CUE
    if is_steady and (figure.share > 0.7 or figure.seconds > ALWAYS_LASTING) and not is_long_cue(figure, outlived):
        return of_lasting(figure)
    peers, is_laid_on = figure.peers(), figure.behaviour.laid_on
    may_be_cue = is_in_place and (figure.is_prose or not figure.is_plated)
    if not figure.is_level or not (is_laid_on or peers or may_be_cue or not is_steady):
        return "title" if figure.is_square and is_laid_on else "scene"
    if sum(other.is_aligned_with(figure) for other in figure.companions()) >= 4 and not figure.is_strip:
        return "title"  # a slide, or a page of credits
    is_relay = not is_steady or figure.behaviour.rose or any(figure.overlap(peer) > -RELAY for peer in peers)
    if figure.is_low:
        return of_low(figure, peers, is_relay)
    is_spoken = any(line.is_speech for line in (figure, *peers))
    if figure.is_centred and figure.is_high:
        return "subtitle" if is_spoken or is_relay else "title"
    is_portrait = figure.track.height > figure.track.width
    return "subtitle" if is_relay and (is_spoken or (is_portrait and figure.is_centred)) else "title"


def is_long_cue(figure: Figure, outlived: int) -> bool:
    """In a short clip, one subtitle may stay as long as a logo does."""
    if not figure.is_low or not figure.is_level:
        return False
    if figure.is_centred and figure.is_speech:
        return figure.longest < (LONGEST_CUE if figure.is_plated else ALWAYS_LASTING)
    came_and_went = figure.share < 0.97 and figure.behaviour.laid_on
    is_like_cue = (not figure.is_tiny or came_and_went) if figure.is_centred else figure.is_prose and came_and_went
    return is_like_cue and figure.longest < LONGEST_CUE and outlived < 2


def of_low(figure: Figure, peers: list[Figure], is_relay: bool) -> Role:
    if figure.is_strip or any(line.behaviour.rose for line in (figure, *peers)):
        return "subtitle"
    if figure.behaviour.slid_in or (figure.is_plated and figure.longest > LONGEST_CUE):
        return "lower-third"
    block = [figure, *(other for other in figure.companions() if other.is_stacked_with(figure))]
    block = [line for line in block if figure.is_centred or not (line.is_centred and line.is_speech)]
    is_spoken = any(line.is_speech for line in block)
    has_two_sizes = any(not line.is_sized_like(figure) for line in block)
    is_plated = any(line.is_plated for line in block)
    if figure.is_centred:
        # Subtitles in two languages have two sizes too.
        is_latin = all(line.texts and max(line.texts[0]) < "\u0250" for line in block)
        if has_two_sizes and is_plated and is_latin and not is_spoken:
            return "lower-third"
        return "subtitle" if figure.size < 0.2 * min(figure.track.width, figure.track.height) else "title"
    if is_plated and (has_two_sizes or not (is_relay or any(PROSE.search("".join(line.texts)) for line in block))):
        return "lower-third"  # "Jr." and "Inc." end in a full stop
    if is_spoken or (is_relay and 2 * sum(peer.is_speech for peer in peers) > len(peers)):
        return "subtitle"
    if is_plated or has_two_sizes:
        return "lower-third"
    return "subtitle" if peers or figure.is_prose else "title"


def is_clock(figure: Figure, is_in_place: bool) -> bool:
    texts = figure.texts
    letters = "".join("".join(texts).split())
    digits = sum(char.isdigit() for char in letters) / max(len(letters), 1)
    changes = len({re.sub(r"\D", "", text) for text in texts})
    if is_in_place:
        return digits > 0.6 and changes > 2 and not figure.is_speech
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


def role_of_row(figure: Figure) -> Role:
    """A line on a strap may be centred by chance, and a short headline may never leave. The rest of the row tell."""
    row = [other.role for other in figure.near if abs(other.y - figure.y) < figure.height / 2]
    if figure.role == "subtitle" and not figure.is_speech and row.count("lower-third") > row.count("subtitle"):
        return "lower-third"
    return "ticker" if "ticker" in row and is_moving(figure) and is_crawl(figure) else figure.role


def is_crawl(figure: Figure) -> bool:
    along, up = figure.behaviour.velocity
    return abs(along) > SLOWEST_CRAWL and abs(up) < 0.05 * abs(along) and figure.seconds > SHORTEST_CRAWL


def follow_house_style(figures: list[Figure]) -> None:
    """A video sets all its subtitles alike. That brings in those that moved aside, and turns away signs."""
    sure = {f for f in figures if f.role == "subtitle" and f.is_low and f.behaviour.laid_on}
    if not sure:
        return
    is_centred = 2 * sum(figure.is_centred for figure in sure) > len(sure)
    is_read = sum(bool(figure.texts) for figure in sure) > 0.9 * len(sure)
    usual_size = median(figure.size for figure in sure)
    for figure in figures:
        others = [other for other in figure.near if other in sure]
        size = median(other.size for other in others) if len(others) >= HABIT else usual_size
        is_in_style = 1 / 1.25 < figure.size / size < 1.25 and figure.is_level and figure.longest < LONGEST_CUE
        is_alone = not any(figure.shows_with(other) and other not in figure.companions() for other in others)
        if figure.role in ("title", "scene") and is_in_style and figure.is_centred and not is_moving(figure):
            is_in_row = sum(abs(other.y - figure.y) < 0.3 * figure.height for other in others) > 1
            has_moved = figure.behaviour.laid_on and (figure.is_speech or (figure.is_high and is_alone))
            figure.role = "subtitle" if has_moved or (is_in_row and is_alone and figure.texts) else figure.role
        elif figure.role == "subtitle":
            is_odd = not is_in_style or (is_centred and not figure.is_centred)
            is_scrap = len(figure.track.text or "") <= 3 and (is_read or bool(figure.texts))
            is_stray = len(others) >= HABIT and is_scrap and not figure.companions()
            is_stray &= not is_alone or (is_centred and not figure.is_centred) or figure.seconds < FLEETING
            is_sign = (is_odd or not is_alone) and not (figure.behaviour.laid_on or figure.is_speech or figure.peers())
            if is_stray or is_sign:
                figure.role = "scene"


def marked(figures: list[Figure]) -> Iterator[Track]:
    """The tracks with their roles. Where much of a role is in a foreign script, the rest may only look Latin."""
    counts: Counter[tuple[Role, bool]] = Counter()
    for figure in figures:
        for shown in figure.track.appearances:
            counts[figure.role, shown.text is None] += 1

    def with_role(shown: Appearance, role: Role, is_translation: bool) -> Appearance:
        is_foreign = counts[role, True] >= max(0.7 * counts[role, False], 2)
        if (
            is_foreign
            and shown.text
            and (shown.confidence < 0.93 or (LATIN_LOOKALIKES.fullmatch(shown.text) and not is_translation))
        ):
            return replace(shown, role=role, text=None, confidence=0.0)
        return replace(shown, role=role)

    for figure in figures:
        is_translation = any(not other.texts and other.y < figure.y for other in figure.companions())
        appearances = tuple(with_role(shown, figure.role, is_translation) for shown in figure.track.appearances)
        yield replace(figure.track, role=figure.role, appearances=appearances)
