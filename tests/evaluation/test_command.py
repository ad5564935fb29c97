import json
from typing import get_args

import cv2
import numpy as np
import pytest
from support import SAMPLES, lettering, parse_rows, run, write_video

import stream_text as st
from stream_text.choices import Method
from stream_text.evaluation.job import EvaluateJob

ICDAR_2013 = '10, 20, 109, 49, "Hello, \\"you\\""\n10, 80, 59, 99, "###"\n'
ICDAR_2015 = '10,20,110,20,110,50,10,50,Hello, "you"\n10,80,60,80,60,100,10,100,###\n'
TD500 = "0 0 10 20 100 30 0.000000\n1 1 10 80 50 20 0\n"
QUAD = (10, 20), (110, 20), (110, 50), (10, 50)


def saved(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def row(source, *quads, **fields):
    return json.dumps({"source": source, "boxes": [{"quad": quad} for quad in quads], **fields}) + "\n"


@pytest.fixture
def icdar(tmp_path):
    """Truth and pictures in folders of their own, as ICDAR distributes them."""
    picture, quad = lettering(size=(640, 360))
    left, top, right, bottom = quad[::2].ravel().astype(int)
    saved(tmp_path, "set/truth/gt_img_1.txt", f'{left} {top} {right} {bottom} "Harbour closed"\n')
    saved(tmp_path, "set/truth/gt_img_2.txt", "")
    (tmp_path / "set/pictures").mkdir()
    cv2.imwrite(str(tmp_path / "set/pictures/img_1.jpg"), picture)
    cv2.imwrite(str(tmp_path / "set/pictures/img_2.png"), picture * 0)
    return tmp_path / "set"


@pytest.mark.parametrize(
    "resave", [str, lambda text: "\ufeff" + text.replace("\n", " \r\n\r\n")], ids=["clean", "windows"]
)
@pytest.mark.parametrize(
    ("name", "text", "protocol"),
    [
        ("gt_a.txt", ICDAR_2013, "deteval"),
        ("gt_a.txt", ICDAR_2013.replace(", ", " ", 4).replace("10, 80, 59, 99,", "10 80 59 99"), "deteval"),
        ("gt_a.txt", ICDAR_2013.replace("\n", ",\n"), "deteval"),
        ("gt_a.txt", '"10"," 20"," 109"," 49"," ""Hello, \\""you\\"""""\n10, 80, 59, 99," ""###"""\n', "deteval"),
        ("gt_a.txt", ICDAR_2015, "iou"),
        ("gt_a.txt", ICDAR_2015.replace('Hello, "you"', '"Hello, ""you"""'), "iou"),
        ("gt_a.txt", ICDAR_2015.replace("###", "###,"), "iou"),
        ("a.gt", TD500, "iou"),
    ],
)
def test_each_kind_of_truth(tmp_path, resave, name, text, protocol):
    job = EvaluateJob(saved(tmp_path, name, resave(text)).parent)
    word, illegible = job.rows[0].boxes
    assert (word.quad, word.ignore, illegible.ignore, job.protocol) == (QUAD, False, True, protocol)
    assert word.text == (None if name == "a.gt" else 'Hello, "you"')


def test_td500_turns_clockwise_about_the_centre(tmp_path):
    (box,) = EvaluateJob(saved(tmp_path, "a.gt", f"0 0 0 40 100 20 {np.pi / 2}")).rows[0].boxes
    assert np.array(box.quad) == pytest.approx(np.array([[60, 0], [60, 100], [40, 100], [40, 0]]), abs=1e-3)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("gt_a.txt", "10,20,110,20,110,50,10\n", "line 1: not a box"),
        ("gt_a.txt", ICDAR_2015 + ICDAR_2013, "line 3: not a box of ICDAR 2015"),
        ("gt_a.txt", '100, 20, 30, 15, "width and height"', "line 1: .* ends before it starts"),
        ("truth.jsonl", row("a.jpg", Frame=3), "line 1: there is no key `Frame`; the nearest is `frame`"),
        ("truth.jsonl", row("a.jpg", boxes=[{"quad": QUAD, "ignored": True}]), "`ignored`; the nearest is `ignore`"),
        ("gt_a.txt", "1e99,0,1,0,1,1,0,1,far", "line 1"),
        ("a.gt", "0 7 10 20 100 30 0", "line 1: .*difficult"),
        ("a.jsonl", row("a.jpg", QUAD).replace("10", "NaN"), "line 1"),
        ("a.jsonl", "\n", "is empty"),
        ("notes.txt", "", "gt_NAME.txt"),
    ],
)
def test_bad_truth_names_its_cause(tmp_path, name, text, cause):
    with pytest.raises(st.InputError, match=cause):
        EvaluateJob(saved(tmp_path, name, text))


def test_a_method_on_a_folder_with_results_and_settings(icdar, tmp_path):
    done = run("evaluate", icdar, "--method", "wavelet", "-o", tmp_path / "scores.json")
    record = json.loads((tmp_path / "scores.json").read_text())
    assert json.loads(done.stdout) == record["summary"]
    assert (record["summary"]["f"], record["summary"]["pictures"]) == (1, 2)
    assert (record["settings"]["method"], record["settings"]["read"]) == ("wavelet", False)
    assert [len(picture["boxes"]) for picture in record["pictures"]] == [1, 0]


def test_the_rows_of_detect_score_as_the_method_does(tmp_path):
    picture, quad = lettering(size=(640, 360))
    video = write_video(tmp_path / "clip.mp4", [picture, picture * 0, picture])
    truth = saved(tmp_path, "truth.jsonl", "".join(row("clip.mp4", quad.tolist(), frame=n) for n in (2, 1)))
    run("detect", video, "--method", "wavelet", "--no-read", "--every", "1", "-o", tmp_path / "found.jsonl")
    direct = EvaluateJob(truth).of_method(st.Settings(method="wavelet"))
    assert direct.counts == EvaluateJob(truth).of_saved(tmp_path / "found.jsonl").counts
    assert (direct.summary()["precision"], direct.summary()["recall"]) == (1, 0.5)


def test_a_submission_needs_no_pictures_and_may_leave_some_out(tmp_path):
    for name in "a", "b":
        saved(tmp_path, f"truth/gt_{name}.txt", ICDAR_2015)
    saved(tmp_path, "tool/res_a.txt", "10,20,110,20,110,50,10,50,0.9\n")
    done = run("evaluate", tmp_path / "truth", "--found", tmp_path / "tool")
    assert json.loads(done.stdout) == {"protocol": "iou", "pictures": 2, "precision": 1, "recall": 0.5, "f": 0.6667}
    assert "1 of 2 pictures have no saved result" in done.stderr


def test_pictures_of_one_name_are_told_apart_by_their_folders(tmp_path):
    truth = saved(tmp_path, "truth.jsonl", row("day/1.jpg", QUAD) + row("night/1.jpg"))
    found = saved(tmp_path, "found.jsonl", row("C:\\set\\night\\1.jpg") + row("C:\\set\\day\\1.jpg", QUAD))
    assert EvaluateJob(truth).of_saved(found).summary()["f"] == 1
    with pytest.raises(st.InputError, match="may be"):
        EvaluateJob(saved(tmp_path, "flat.jsonl", row("1.jpg", QUAD))).of_saved(found)
    with pytest.raises(st.InputError, match="no result for any picture"):
        EvaluateJob(saved(tmp_path, "other.jsonl", row("2.jpg", QUAD))).of_saved(found)


def test_split_and_every_choose_the_pictures(tmp_path):
    truth = saved(tmp_path, "truth.jsonl", "".join(row(f"{n}.jpg", split=("train", "check")[n % 2]) for n in range(7)))
    assert [row.source for row in EvaluateJob(truth, split="check", every=2).rows] == ["1.jpg", "5.jpg"]


def test_character_candidates_on_icdar_masks(tmp_path):
    picture = lettering("H E L P", (640, 360), 80, ink=0, paper=255)[0]
    count, labels, boxes, _ = cv2.connectedComponentsWithStats((picture[..., 0] < 128).astype(np.uint8))
    lines = [f'{n} {n} {n} 0 0 {x} {y} {x + w - 1} {y + h - 1} "x"' for n, (x, y, w, h, _) in enumerate(boxes)]
    saved(tmp_path, "100_GT.txt", "\r\n".join([*lines[1:-1], "", f"#{lines[-1]}"]))
    cv2.imwrite(str(tmp_path / "100_GT.bmp"), np.dstack([np.where(labels, labels, 255)] * 3).astype(np.uint8))
    cv2.imwrite(str(tmp_path / "100.png"), picture)
    job = EvaluateJob(tmp_path, "chars")
    evaluation = job.of_method(st.Settings(method="mser"))
    assert evaluation.counts["characters"] == count - 2
    assert evaluation.summary()["pixel_recall"] > 0.85
    with pytest.raises(st.SettingsError, match="no character candidates"):
        job.of_method(st.Settings(method="wavelet"))


def test_a_detector_of_ones_own(icdar):
    class Bright:
        def detect(self, frame):
            left, top, width, height = cv2.boundingRect((frame.grey > 128).astype(np.uint8))
            return st.Detections.from_xyxy([[left, top, left + width, top + height]])

    evaluation = st.evaluate(icdar / "truth", detector=Bright(), images=icdar / "pictures")
    assert (evaluation.summary()["f"], evaluation.record()["detector"]) == (1, "Bright")


def test_a_reader_on_the_true_boxes(icdar):
    assert EvaluateJob(icdar, "read").of_method(st.Settings(reader="glyph")).summary()["words_right"] == 1


def test_faults_come_before_the_work(icdar, tmp_path):
    truth = saved(tmp_path, "truth.json", text := row("set/pictures/img_1.jpg", QUAD))
    for arguments, status, cause in [
        ((truth, "-o", truth), 1, "is also an input"),
        ((icdar / "truth",), 1, "--images"),
        ((icdar, "--found", truth, "--method", "er"), 2, "--method has no use"),
    ]:
        done = run("evaluate", *arguments)
        assert (done.returncode, done.stdout) == (status, "")
        assert cause in done.stderr
    assert truth.read_text() == text


def test_the_example_finds_its_pictures():
    assert set(EvaluateJob(SAMPLES / "truth.jsonl").find_pictures()) == {"news.mp4", "signs.jpg"}


def test_methods_lists_every_method_with_its_figures():
    listed = parse_rows(run("methods", "--json").stdout)
    assert sorted(method["method"] for method in listed) == sorted(get_args(Method))
    assert all(value is not None for method in listed for value in method.values())
    assert set(get_args(Method)) <= set(run("methods").stdout.split())
