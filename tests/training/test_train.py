"""A short run of `stream-text train`. These need the train extra: pytest -m training"""

import json
import shutil

import cv2
import numpy as np
import pytest
from support import ROOT, SAMPLES, lettering, run, write_video

import stream_text as st

pytestmark = pytest.mark.training


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "data"
    for name in "own/images", "backgrounds", "no-text":
        (folder / name).mkdir(parents=True)
    for name in "news.mp4", "signs.jpg":
        shutil.copy(SAMPLES / name, folder / "own/images")
    held_back = json.dumps({"source": "never-opened.jpg", "split": "check", "boxes": []})
    (folder / "own/truth.jsonl").write_text((SAMPLES / "truth.jsonl").read_text() + held_back, "utf-8-sig")
    scenery = cv2.imread(str(SAMPLES / "signs.jpg"))[:340]
    cv2.imwrite(str(folder / "backgrounds/hills.png"), scenery)
    write_video(folder / "no-text/hills.mp4", [scenery[::-1]] * 3)
    (folder / "no-text/held.mp4").write_text("never opened")
    return folder


def test_train_rebuilds_every_model_the_same_each_time(data, tmp_path):
    outputs = [tmp_path / "first", tmp_path / "second"]
    for output in outputs:
        done = run("train", data, "-o", output, "--effort", "0.0003", "--hold-out", "held")
        assert done.returncode == 0, done.stderr
    shipped = sorted(path.name for path in (ROOT / "stream_text/models").glob("*.*") if path.suffix != ".py")
    assert sorted(path.name for path in outputs[0].iterdir()) == shipped
    for name in shipped:
        assert (outputs[0] / name).read_bytes() == (outputs[1] / name).read_bytes(), name

    picture = lettering(size=(640, 360), font_size=48)[0]
    assert st.detect(picture, models=outputs[0], method="er", gate="fitted", gate_keep=1.0)
    assert st.detect(picture, models=outputs[0]).quads.tolist() != st.detect(picture).quads.tolist()
    assert "--overwrite" in run("train", data, "-o", outputs[0]).stderr


def test_a_resumed_map_equals_an_unbroken_one(data, tmp_path, monkeypatch):
    from stream_text.training import checkpoints, job

    monkeypatch.setattr(checkpoints, "CHECKPOINT_EVERY", 2)
    plan, steps = job.Plan(data, ("held",), effort=4 / job.MAP_STEPS), []

    def stop_at_step_three(name, total):
        def advance(done):
            if total == 4:
                steps.append(done)
                if steps == [1, 2, 3]:
                    raise KeyboardInterrupt

        return advance

    with pytest.raises(KeyboardInterrupt):
        job.train(plan, tmp_path / "resumed", ["map"], False, stop_at_step_three)
    resumed, unbroken = (
        job.train(plan, tmp_path / name, ["map"], False, stop_at_step_three)[0] for name in ("resumed", "unbroken")
    )
    assert steps == [1, 2, 3, 3, 4, 1, 2, 3, 4]
    assert resumed.read_bytes() == unbroken.read_bytes()


def test_exported_trees_predict_as_scikit_learn_does(rng):
    from sklearn.ensemble import GradientBoostingClassifier

    from stream_text.training.export import from_booster

    samples = rng.random((300, 3), np.float32)
    labels = samples[:, 0] * samples[:, 1] + rng.normal(0, 0.05, 300) > 0.25
    booster = GradientBoostingClassifier(loss="exponential", n_estimators=8, min_samples_leaf=40, init="zero").fit(
        samples, labels
    )
    assert from_booster(booster).probability(samples) == pytest.approx(booster.predict_proba(samples)[:, 1], abs=1e-5)


def test_a_bad_row_is_named_by_its_line(data):
    (data / "own/truth.jsonl").write_text('\n{"source": "signs.jpg", "boxes": [{"quad": [1, 2, 3, 4]}]}')
    done = run("train", data, "-o", data / "models")
    assert done.returncode == 1
    assert "truth.jsonl: line 2" in done.stderr
