import cv2
import numpy as np
import pytest
from footage import Text, panning, pictures, write_clip
from support import SAMPLES, iou

import stream_text as st


def follow(tmp_path, texts, count, settings=None, **footage):
    results = list(st.Pipeline(**settings or {}).open(write_clip(tmp_path / "a.mp4", texts, count, **footage)))
    return [result.detections for result in results], [track for result in results for track in result.ended]


@pytest.mark.parametrize("start", range(8, 15))
def test_a_quarter_of_a_second_is_caught_on_its_exact_frames(tmp_path, start):
    boxes, _ = follow(tmp_path, [Text("Mind the gap", start, start + 7)], 24, {"read": False})
    assert [frame for frame, found in enumerate(boxes) if found] == list(range(start, start + 7))


def test_a_still_line_has_one_box_one_id_and_one_text_through_cuts(tmp_path):
    boxes, (track,) = follow(tmp_path, [Text("Mind the gap")], 45, ground=lambda frame: panning(frame, frame // 15))
    assert {(box.track, box.text) for found in boxes for box in found} == {(track.id, "Mind the gap")}
    assert np.ptp([found.quads for found in boxes], axis=0).max() < 0.1


@pytest.mark.parametrize("covered", [2, 8])
def test_an_id_outlasts_a_few_covered_frames(tmp_path, covered):
    def cover(picture, frame):
        return panning(frame) if 20 <= frame < 20 + covered else picture

    boxes, (track,) = follow(tmp_path, [Text("Mind the gap")], 45, after=cover)
    assert len(track.appearances) == (1 if covered == 2 else 2)
    assert sum(map(len, boxes)) == (45 if covered == 2 else 37)


def test_a_box_follows_a_rolling_zooming_camera(tmp_path):

    sign, truth = Text("BOAT HIRE", y=190, size=36, outline=0, plate=(20, 60, 150)), []

    def film(picture, frame):
        move = cv2.getRotationMatrix2D((320, 180), 10 * np.sin(frame / 12), 1 + frame / 200)
        move[:, 2] += 50 * np.sin(frame / 9), 20 * np.cos(frame / 7)
        truth.append(move)
        return cv2.warpAffine(picture, move, (640, 360), borderMode=cv2.BORDER_REFLECT)

    boxes, (track,) = follow(tmp_path, [sign], 50, ground=lambda _: panning(0), after=film)
    (quad,) = st.detect(next(pictures([sign], 1)), color="rgb").quads
    assert (track.role, track.text) == ("scene", "BOAT HIRE")
    assert min(iou(found.quads[0], quad @ m[:, :2].T + m[:, 2]) for found, m in zip(boxes, truth, strict=True)) > 0.75


def test_a_clock_is_one_track_with_an_appearance_for_each_time(tmp_path):
    times = ["9:59:57", "9:59:58", "9:59:59", "10:00:00", "10:00:01"]
    style = {"x": 30, "y": 40, "size": 16, "outline": 0, "plate": (10, 20, 70)}
    _, (track,) = follow(tmp_path, [Text(time, 12 * n, 12 * n + 12, **style) for n, time in enumerate(times)], 60)
    assert track.role == "clock"
    assert [(shown.text, round(25 * shown.start)) for shown in track.appearances] == list(
        zip(times, range(0, 60, 12), strict=True)
    )


def test_a_logo_that_a_scene_hides_is_still_one_track(tmp_path):
    _, (track,) = follow(tmp_path, [Text("TV9", 0, 50, x=560, y=40), Text("TV9", 75, x=560, y=40)], 110)
    assert (track.role, track.start, track.end) == ("logo", 0, 4.4)


def test_a_change_of_size_starts_new_tracks(tmp_path):
    pipeline = st.Pipeline()
    ids = [
        pipeline.push(picture, frame / 25, "rgb").detections.tracks.tolist()
        for frame, picture in enumerate(
            pictures([Text("Mind the gap")], 6, lambda frame: panning(0, size=(640, 360) if frame < 3 else (480, 270)))
        )
    ]
    assert ids == [[1]] * 3 + [[2]] * 3
    assert [track.width for track in pipeline.flush()] == [640, 480]


def test_every_frame_afresh_gives_the_boxes_of_single_pictures(tmp_path):
    path = write_clip(tmp_path / "a.mp4", [Text("Mind the gap", velocity=(3, -2))], 8)
    for result in st.Pipeline(every=1, read=False).open(path):
        (alone,) = st.Pipeline(read=False).push(result.frame.luma).detections
        assert result.detections.quads[0] == pytest.approx(alone.quad, abs=1e-3)
        assert (result.detections.tracks.tolist(), result.detections.texts.tolist()) == ([1], [None])


@pytest.mark.parametrize(("level", "texts"), [("word", ["Mind", "the", "gap"]), ("char", list("Mindthegap"))])
def test_words_and_glyphs_have_their_own_text_and_their_line_s_id(tmp_path, level, texts):
    boxes, _ = follow(tmp_path, [Text("Mind the gap", size=32, velocity=(1, -1))], 6, {"level": level})
    assert [(box.text, box.track) for box in boxes[3]] == [(text, 1) for text in texts]


def test_pushed_frames_give_the_same_cues_as_a_file():
    texts, pipeline, tracks = [Text("Are you sure?", 3, 20), Text("Quite sure.", 20, 38)], st.Pipeline(), []
    for frame, picture in enumerate(pictures(texts, 80)):
        result = pipeline.push(picture, 100 + frame / 25, color="rgb")
        assert (result.frame.index, len(result.detections)) == (frame, 1) or frame not in (12, 33)
        tracks += result.ended
    assert tracks, "a track ends in mid-stream"
    cues = st.captions([*tracks, *pipeline.flush()])
    assert [(c.text, c.start, c.end) for c in cues] == [(t.text, 100 + t.start / 25, 100 + t.end / 25) for t in texts]
    assert pipeline.flush() == ()


def test_pushed_time_cannot_go_back():
    pipeline, picture = st.Pipeline(read=False), panning(0)
    pipeline.push(picture, 2.0)
    with pytest.raises(ValueError, match="flush"):
        pipeline.push(picture, 1.0)


def test_the_sample_has_each_role():
    found = st.captions(SAMPLES / "news.mp4")
    roles = {cue.text: cue.role for cue in (*found, *found.left_out)}
    assert roles["VALLEY NEWS"] == "logo"
    assert roles["07:42:12"] == "clock"
    assert roles["NORTH PASS REOPENS\nFirst traffic in three days"] == "lower-third"
    assert roles["North Pass"] == "scene"
    assert "ticker" in roles.values()
    assert len(found) == 3


def test_flush_searches_the_last_frame():
    pipeline = st.Pipeline()
    for frame, picture in enumerate(pictures([Text("Good night.", 9)], 11)):
        pipeline.push(picture, frame / 25, "rgb")
    assert [(track.text, track.start) for track in pipeline.flush()] == [("Good night.", 0.36)]
