import subprocess
import sys

import numpy as np
import pytest
from support import ROOT, SAMPLES, lettering, write_video

import stream_text as st


def test_detections_slice_together():
    found = st.detect(SAMPLES / "signs.jpg")
    assert found.quads.shape == (3, 4, 2)
    for selection in 1, slice(1, 2), [1], np.array([False, True, False]), -2:
        (line,) = found[selection]
        assert (line.quad == found.quads[1]).all()
        assert (line.score, line.route, line.strokes) == (found.scores[1], found.routes[1], found.strokes[1])
    assert found[found.scores > 1].xyxy.shape == (0, 4)


def test_detect_refuses_a_video():
    with pytest.raises(st.InputError, match="is a video"):
        st.detect(SAMPLES / "news.mp4")


def test_draw_leaves_the_picture_alone_and_marks_only_the_box():
    picture = lettering()[0]
    found = st.detect(picture)
    drawn = st.draw(picture, found)
    rows, columns = np.nonzero((drawn != picture).any(2))
    assert (picture == lettering()[0]).all()
    assert [columns.min(), rows.min(), columns.max(), rows.max()] == pytest.approx(found.xyxy[0], abs=4)
    assert (st.draw(picture, found, color="bgr") == drawn[..., ::-1]).all()
    assert (st.draw(picture, found[:0]) == picture).all()


def test_push_copies_and_counts_until_flush():
    pipeline, buffer = st.Pipeline(every=1), lettering()[0]
    first = pipeline.push(buffer, 1.5, color="rgb")
    buffer[:] = 0
    second = pipeline.push(buffer, 1.6)
    pipeline.flush()
    third = pipeline.push(buffer, 0.0)
    assert (first.frame.rgb() == lettering()[0]).all()
    assert [(r.frame.index, r.frame.time, len(r.detections)) for r in (first, second, third)] == [
        (0, 1.5, 1),
        (1, 1.6, 0),
        (0, 0, 0),
    ]


@pytest.mark.parametrize(
    ("program", "absent"),
    [
        ("import stream_text.cli.app", "numpy"),
        ("import numpy, stream_text as st; st.Pipeline().push(numpy.zeros((9, 9), 'B'))", "av"),
        ("import stream_text as st; st.draw, st.detect, st.captions", "PIL"),
    ],
)
def test_heavy_libraries_load_only_when_needed(program, absent):
    assert (
        subprocess.run([sys.executable, "-c", f"{program}; import sys; sys.exit({absent!r} in sys.modules)"]).returncode
        == 0
    )


def test_threads_do_not_change_the_results(tmp_path):
    path = write_video(tmp_path / "a.mp4", [lettering(degrees=3 * n)[0] for n in range(12)])
    one, many = ([r.detections.quads.tolist() for r in st.Pipeline(threads=n).open(path)] for n in (1, 5))
    assert one == many
    assert all(one)


def test_on_error_lets_a_batch_go_on():
    errors = []
    results = list(st.Pipeline().open("missing.mp4", SAMPLES / "signs.jpg", on_error=errors.append))
    assert [error.source for error in errors] == ["missing.mp4"]
    assert len(results) == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"method": "magic"}, "`method` is one of .*wavelet.*, not 'magic'"),
        ({"gate": "off"}, "`gate` is one of .*thesis"),
        ({"threads": 0}, "threads"),
        ({"er": {"channels": []}}, "er.channels"),
        ({"gate_keep": 88}, "gate_keep"),
        ({"every": object()}, "a setting is a number"),
        ({"levle": "word"}, "no setting `levle`; the nearest is `level`"),
        ({"edge-mser": {}}, "nearest is `edge_mser`"),
        ({"canny": {"regions": {"Least_Scor": 1}}}, "nearest is `canny.regions.least_score`"),
        ({"er": {"least_score": 0.5}}, "nearest is `er.regions.least_score`"),
        ({"er": {"method": "er"}}, "nearest is `method`"),
        ({"shortest": 1}, "nearest is `track.shortest`"),
        ({"track.shortest": 1}, "give `shortest` within `track`"),
    ],
)
def test_wrong_settings_are_named_with_what_is_right(changes, message):
    with pytest.raises(st.SettingsError, match=message):
        st.Pipeline(**changes)


def test_a_misspelt_key_in_a_file_names_the_nearest(tmp_path):
    (path := tmp_path / "a.toml").write_text("[er.region]\nleast_score = 0.5\n")
    with pytest.raises(st.SettingsError, match=r"a\.toml: .* `er.region`; the nearest is `er.regions`"):
        st.Settings.load(path)


def test_a_setting_may_come_from_numpy():
    assert st.Settings().updated(every=np.int64(3), gate_keep=np.float32(0.5)) == st.Settings(every=3, gate_keep=0.5)


def test_settings_layer_over_a_file_saved_on_windows(tmp_path):
    (path := tmp_path / "a.toml").write_bytes(b'\xef\xbb\xbfmethod = "er"\r\n\r\n[er]\r\npyramid_levels = 2\r\n\r\n')
    settings = st.Pipeline(st.Settings.load(path), er={"channels": ["hue"]}).settings
    assert (settings.method, settings.er.pyramid_levels, settings.er.channels) == ("er", 2, ("hue",))


@pytest.mark.parametrize("path", sorted((ROOT / "configs").iterdir()), ids=lambda path: path.name)
def test_each_config_changes_something_and_runs(path):
    pipeline = st.Pipeline(st.Settings.load(path), gate="none")
    assert st.Settings.load(path) != st.Settings()
    assert pipeline.push(lettering()[0]).detections


@pytest.mark.parametrize("name", ["map.onnx", "quick_gate.npz", "er_second_stage.npz", "unrelated.txt"])
def test_a_bad_models_folder_is_explained(tmp_path, name):
    (tmp_path / name).write_text("not a model")
    with pytest.raises(st.InputError, match="stream-text train"):
        st.Pipeline(models=tmp_path)


def test_the_weights_stay_under_five_megabytes():
    assert 0 < sum(path.stat().st_size for path in (ROOT / "stream_text/models").glob("*.*")) < 5e6
