"""What an editor expects of each kind of footage, all on the default settings."""

from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from footage import Text, in_frames, panning, scenery, write_clip

import stream_text as st


@pytest.fixture
def cues(tmp_path):
    def cues(texts, count, role="subtitle", **footage):
        return in_frames(st.captions(write_clip(tmp_path / "clip.mp4", texts, count, **footage), role))

    return cues


def as_written(texts):
    return [(text.text, text.start, text.end) for text in texts]


@pytest.mark.parametrize("flash", ["behind", "over"])
def test_one_line_across_two_cuts_heavy_noise_and_a_white_flash(cues, flash):
    noise = np.random.default_rng(0).normal(0, 20, (7, 360, 640, 1))

    def ground(frame):
        return panning(frame, seed=frame // 25) | (255 * (flash == "behind" and 58 <= frame < 62))

    def spoil(picture, frame):
        picture = picture | (255 * (flash == "over" and 58 <= frame < 62))
        return (picture + noise[frame % 7]).clip(0, 255).astype(np.uint8)

    texts = [Text("We leave before the tide turns.", 5, 70)]
    assert cues(texts, 75, ground=ground, after=spoil) == as_written(texts)


@pytest.mark.parametrize("digits", ["14", "38", "83", "56", "08"])
def test_two_lines_that_differ_in_one_digit(cues, digits):
    texts = [Text(f"Take the 8:{digits[0]}5 train.", 2, 19), Text(f"Take the 8:{digits[1]}5 train.", 19, 36)]
    assert cues(texts, 40) == as_written(texts)


def test_the_same_word_twice_five_frames_apart(cues):
    texts = [Text("No.", 4, 16), Text("No.", 21, 33)]
    assert cues(texts, 38) == as_written(texts)


@pytest.mark.parametrize("gap", [0, 7])
def test_the_shortest_lines_for_eight_frames_each(cues, gap):
    texts = [Text(text, 3 + n * (8 + gap), 11 + n * (8 + gap)) for n, text in enumerate(["I", "OK?", "中"])]
    assert cues(texts, 46) == as_written(texts)


def test_twenty_adjoining_small_lines_on_a_still_picture(tmp_path):
    things = "gate rope lamp boat road well barn mill door cart".split()
    lines = [f"{verb} the {thing} tonight." for verb in ("Find", "Mind") for thing in things]
    texts = [Text(line, 10 * n, 10 * n + 10, size=19) for n, line in enumerate(lines)]  # 22 pixels with the outline
    still = scenery(1, (960, 1080))
    path = write_clip(tmp_path / "a.mp4", texts, 200, ground=lambda _: still.copy(), rate=Fraction(10))
    assert in_frames(st.captions(path), rate=10) == as_written(texts)


def test_times_at_a_fractional_rate(tmp_path):
    path = write_clip(tmp_path / "a.mp4", [Text("Keep your voice down.", 24, 72)], 80, rate=Fraction(24000, 1001))
    st.captions(path).save(tmp_path / "a.srt")
    assert (tmp_path / "a.srt").read_text() == "1\n00:00:01,001 --> 00:00:03,003\nKeep your voice down.\n\n"


@pytest.mark.parametrize(("name", "origin"), [("a.mp4", 0), ("a.ts", 3600)])
def test_times_are_those_that_a_player_shows(tmp_path, name, origin):
    times = [origin + Fraction(n, 30) for n in range(30)] + [origin + 1 + Fraction(n, 10) for n in range(25)]
    texts = [Text("Bring water.", 6, 35), Text("And a knife.", 40, 50)]
    found = st.captions(write_clip(tmp_path / name, texts, 55, rate=Fraction(30), times=times))
    assert in_frames(found, rate=1000) == [("Bring water.", 200, 1500), ("And a knife.", 2000, 3000)]


def test_cues_on_the_first_and_the_last_frame(cues):
    texts = [Text("Good morning.", 0, 3), Text("Good night.", 28, 30)]
    assert cues(texts, 30) == as_written(texts)


def test_a_logo_a_watermark_and_a_sign_are_not_subtitles(tmp_path):
    spoken = [Text("Are you sure?", 5, 30), Text("Quite sure.", 36, 60), Text("Then go.", 64, 85)]
    logo = Text("TV9", x=560)
    watermark = Text("sample.tv", x=40, y=60, velocity=(1.5, 0.7), outline=1)
    sign = Text("NO PARKING", x=300, y=270, velocity=(-2, 0), outline=0, plate=(20, 60, 160))
    found = st.captions(write_clip(tmp_path / "a.mp4", [sign, *spoken, logo, watermark], 90))
    assert in_frames(found) == as_written(spoken)
    assert {cue.text: cue.role for cue in found.left_out} == {"TV9": "logo", "sample.tv": "logo", "NO PARKING": "scene"}


@pytest.mark.parametrize("place", [{"x": 30, "y": 320}, {"y": 260}], ids=["aside", "centred"])
def test_a_sign_before_a_fixed_camera_is_not_a_subtitle(cues, place):
    spoken = [Text("Are you sure?", 5, 25), Text("Quite sure.", 30, 50)]
    sign = Text("FIRE EXIT", outline=0, plate=(20, 120, 60), **place)
    assert cues([sign, *spoken], 55, ground=partial(panning, speed=0)) == as_written(spoken)


@pytest.mark.parametrize(
    ("size", "bar", "low"),
    [((640, 360), 45, 345), ((640, 360), 45, 300), ((360, 640), 0, 480), ((640, 480), 0, 440), ((640, 60), 0, 42)],
    ids=["in the bar", "above the bar", "portrait", "480p", "strip"],
)
def test_shapes_of_picture_and_cues_that_move_to_the_top(cues, size, bar, low):
    def ground(frame):
        picture = panning(frame, size=size)
        picture[:bar] = picture[size[1] - bar :] = 0
        return picture

    top = min(low, bar + size[1] // 8 + 30)
    texts = [
        Text("Who is there?", 2, 16, y=low),
        Text("Look at the map", 18, 32, y=top),
        Text("I see it.", 32, 46, y=low),
    ]
    assert cues(texts, 48, ground=ground) == as_written(texts)


def test_dashes_accents_and_dots_are_kept(cues):
    texts = [Text("- Are you coming?", 2, 14, y=300), Text("- Not until dawn.", 2, 14)]
    others = [Text("¿Qué?", 16, 28), Text("Wait for me...", 28, 40), Text("¡Hola, señora!", 42, 54)]
    assert cues(texts + others, 56) == [("- Are you coming?\n- Not until dawn.", 2, 14), *as_written(others)]


@pytest.mark.parametrize("fade", [4, 12])
def test_a_fade_counts_from_half_strength(cues, fade):
    ((text, start, end),) = cues([Text("The bridge is out.", 12, 45, fade=fade)], 58)
    assert (text, start, end) == ("The bridge is out.", pytest.approx(12, abs=1), pytest.approx(45, abs=1))


@pytest.mark.parametrize("x", [150, None], ids=["in place", "centred anew"])
def test_words_revealed_one_by_one(cues, x):
    words = "Nobody has seen him since".split()
    texts = [Text(" ".join(words[: n + 1]), 4 + 8 * n, 12 + 8 * n + 12 * (n == 4), x=x) for n in range(5)]
    assert cues(texts, 60) == [("Nobody has seen him since", 4, 56)]


@pytest.mark.parametrize("colour", [(255, 220, 0), (60, 120, 255), (255, 40, 40)])
def test_a_karaoke_sweep(cues, colour):
    line = "Row your boat down the stream"

    def sweep(picture, frame):
        sung = panning(frame)
        Text(line, 4, 56, colour=colour).paint(sung, frame)
        picture[:, : 100 + 9 * frame] = sung[:, : 100 + 9 * frame]
        return picture

    assert cues([Text(line, 4, 56)], 60, after=sweep) == [(line, 4, 56)]


@pytest.mark.parametrize(("outline", "width"), [(1, 640), (0, 330), (0, 640)])
def test_a_white_wall_behind_white_text(cues, outline, width):
    def ground(frame):
        picture = panning(frame) // 2
        picture[200:, : width * (18 <= frame < 40)] = 250
        return picture

    texts = [Text("You promised me one more day.", 4, 56, outline=outline)]
    assert cues(texts, 60, ground=ground) == as_written(texts)


def test_a_line_that_stays_while_the_other_changes(cues):
    texts = [Text("The bridge is out,", 2, 40, y=300), Text("so we walk.", 2, 20), Text("or so they say.", 20, 40)]
    assert cues(texts, 42) == [
        ("The bridge is out,\nso we walk.", 2, 20),
        ("The bridge is out,\nor so they say.", 20, 40),
    ]


@pytest.mark.parametrize("scroll", [1, 6], ids=["jumping", "smooth"])
def test_roll_up_captions_give_each_line_once(cues, scroll):
    lines, texts = ["THE RIVER ROSE", "BY TWO METRES", "DURING THE NIGHT", "AND IS STILL HIGH"], []
    for n, line in enumerate(lines):
        style, rises = {"x": 120, "outline": 0, "size": 20}, 22 + 20 * n
        texts += [Text(line, rises - 20 + (scroll - 1) * (n > 0), rises, **style)]
        if n < 3:
            texts += [Text(line, rises, rises + scroll - 1, velocity=(0, -30 / scroll), y=331 - 30 / scroll, **style)]
            texts += [Text(line, rises + scroll - 1, rises + 20, y=301, **style)]
    assert [text for text, _, _ in cues(texts, 85, ground=lambda frame: panning(frame) // 3)] == lines


def test_rolling_credits_give_each_line_once(cues):
    lines = ["Directed by", "Written by", "Music and sound", "Camera operator", "Filmed on location"]
    texts = [Text(line, y=390 + 44 * n, velocity=(0, -5), outline=0) for n, line in enumerate(lines)]
    found = cues(texts, 120, role=["title", "subtitle"], ground=lambda _: np.zeros((360, 640, 3), np.uint8))
    assert [text for text, _, _ in found] == lines


def test_lower_thirds_that_cut_in_and_slide_in(cues):
    style = {"colour": (10, 20, 80), "outline": 0, "plate": (240, 240, 240)}
    cut_in = [Text("HARBOUR MASTER", 3, 30, x=50, y=280, **style), Text("North Quay", 3, 30, 50, 312, 17, **style)]
    slide = [
        Text("FLOOD WARNING", 36, 50, -230, 280, velocity=(20, 0), **style),
        Text("FLOOD WARNING", 50, 90, 50, 280, **style),
    ]
    first, second = cues(cut_in + slide, 95, role="lower-third")
    assert first == ("HARBOUR MASTER\nNorth Quay", 3, 30)
    assert second == ("FLOOD WARNING", pytest.approx(42, abs=8), 90)


def banded(frame):
    picture = panning(frame, speed=1)
    picture[316:] = 120, 16, 24
    return picture


@pytest.mark.parametrize("separator", [" " * 14, " • "], ids=["gaps", "bullets"])
def test_a_ticker_gives_whole_headlines_once_a_pass(cues, separator):
    headlines = ["Council approves the new bridge after ten years of long and bitter debate", "Wheat falls 3%"] * 2
    ticker = Text(separator.join(headlines), x=640, y=346, size=20, outline=0, velocity=(-12, 0))
    found = cues([ticker], 235, role=["ticker", "subtitle"], ground=banded)
    assert [text for text, _, _ in found] == headlines
    assert found[0][1] == pytest.approx(0, abs=1)
    assert found[3][2] - found[3][1] == pytest.approx(found[1][2] - found[1][1], abs=2)


def test_a_script_that_the_reader_lacks_keeps_its_times(cues):
    texts = [Text("Мы уходим до рассвета", 2, 16), Text("Привет, как дела?", 18, 32), Text("Нет.", 34, 48)]
    assert cues(texts, 50) == [(None, 2, 16), (None, 18, 32), (None, 34, 48)]


@pytest.mark.parametrize(
    ("first", "second", "x"),
    [
        ("I can do it.", "I can't do it.", None),
        ("I can do it", "I can't do it", 120),
        ("You killed him?", "I killed him.", None),
        ("He knows the truth.", "She knows the truth.", None),
        ("You did it.", "You did it?", None),
        ("Not now.", "Not now. Not today.", 120),
    ],
)
def test_lines_that_differ_by_little_stay_apart(cues, first, second, x):
    texts = [Text(first, 2, 24, x=x), Text(second, 24, 46, x=x)]
    assert cues(texts, 48) == as_written(texts)


def test_a_subtitle_that_moves_up_out_of_the_way_is_one_cue(cues):
    texts = [Text("We had no warning.", 2, 25), Text("We had no warning.", 25, 50, y=300)]
    assert cues(texts, 52) == [("We had no warning.", 2, 50)]


def test_a_line_that_two_cues_share_by_chance_is_in_both(cues):
    texts = [
        Text("Get down!", 2, 22, y=300),
        Text("Now!", 2, 22),
        Text("Now!", 22, 42, y=300),
        Text("I said now!", 22, 42),
    ]
    assert cues(texts, 44) == [("Get down!\nNow!", 2, 22), ("Now!\nI said now!", 22, 42)]


def test_subtitles_that_weave_with_the_film(cues):
    rng = np.random.default_rng(0)
    texts = [
        Text("Bring water and rope.", n, n + 1, 200 + rng.uniform(-1, 1), 330 + rng.uniform(-1, 1))
        for n in range(3, 40)
    ]
    assert cues(texts, 42) == [("Bring water and rope.", 3, 40)]


def test_a_subtitle_above_a_lower_third_with_the_same_times(cues):
    graphic = Text("HARBOUR WORKS INC.", 3, 30, 40, 320, colour=(10, 20, 80), outline=0, plate=(240, 240, 240))
    spoken = Text("We had no warning at all.", 3, 30, y=278)
    assert cues([graphic, spoken], 45) == as_written([spoken])


@pytest.mark.parametrize("digits", ["38", "58", "98", "08"])
def test_a_digit_that_gains_a_stroke_at_a_cut(cues, digits):
    texts = [Text(f"Platform {digits[0]}, second door.", 2, 19), Text(f"Platform {digits[1]}, second door.", 19, 36)]
    assert cues(texts, 38, ground=lambda frame: panning(frame, seed=frame // 19)) == as_written(texts)


def test_a_lone_bar_on_black(cues):
    texts = [Text("I", 3, 11, outline=0)]
    assert cues(texts, 14, ground=lambda _: np.zeros((360, 640, 3), np.uint8)) == as_written(texts)


def test_a_short_cue_in_a_gap_of_another_line_s_track(cues):
    things = "gate rope lamp boat road well barn".split()
    texts = [Text(f"Find the {thing}{' now' * (n % 3)}.", 10 * n, 10 * n + 8) for n, thing in enumerate(things)]
    texts += [Text("Take the 8:15 train.", 72, 110), Text("Ah", 116, 128), Text("Take the 8:15 train.", 134, 146)]
    assert cues(texts, 150) == as_written(texts)
