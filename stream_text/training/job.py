"""The `train` job: every shipped model, from a data folder and a seed."""

import hashlib
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

from stream_text import models
from stream_text.detectors.adaboost import AdaboostDetector
from stream_text.detectors.components import ComponentDetector
from stream_text.errors import OutputError
from stream_text.gating.decision import QUICK, THOROUGH
from stream_text.output.files import writing
from stream_text.pipeline.methods import METHODS
from stream_text.pipeline.settings import Settings
from stream_text.training import (
    corpus,
    fit_er,
    fit_gate,
    fit_glyphs,
    fit_lbp_map,
    fit_lines,
    fit_map,
    fit_reader,
    fit_weng,
)
from stream_text.training.fonts import Typesetter
from stream_text.training.scenes import Advance, SceneMaker
from stream_text.training.strips import StripMaker, labelled_words

FILES = {
    "gate": (THOROUGH.file, QUICK.file),
    "er": (models.ER_FIRST_STAGE, models.ER_SECOND_STAGE),
    "glyphs": (models.GLYPHS,),
    "lbp": (models.LBP_MAP,),
    "adaboost": (models.WENG_COMPONENTS,),
    "lines": (models.LINE_JUDGE,),
    "reader": (models.QUICK_READER,),
    "map": (models.MAP,),
}
SPRITES, GATE_FRAMES, ER_SCENES, MAP_STEPS = 12_000, 3600, 1500, 18_000
LBP_SCENES, ADABOOST_SCENES, LINE_SCENES = 1500, 1700, 1700
READER_STEPS = 23_500
FEWEST_SAMPLES = 60
GLYPH_LINES, FEWEST_GLYPH_LINES = 16_000, 400

Stage = Callable[[str, int], Advance]
"""Told the name and the length of each stage as it starts."""
Scenes = Callable[[], SceneMaker]
"""Made when first asked for: reading the data takes a while."""


@dataclass(frozen=True)
class Plan:
    data: Path
    held_out: tuple[str, ...] = ()
    fonts: tuple[Path, ...] = ()
    seed: int = 0
    effort: float = 1.0

    def scaled(self, count: int, fewest: int = FEWEST_SAMPLES) -> int:
        return max(round(count * self.effort), fewest)

    def work_folder(self, output: Path) -> Path:
        """Named after the plan and the data, so that a run resumes only its own work."""
        files = [
            (path, path.stat().st_size)
            for path in sorted(self.data.glob("*/**/*"))
            if path.is_file() and output.resolve() not in path.resolve().parents
        ]
        return output / f".unfinished-{hashlib.sha256(repr((self, files)).encode()).hexdigest()[:12]}"


def train(plan: Plan, output: Path, names: Sequence[str], overwrite: bool, stage: Stage) -> list[Path]:
    """The models reach `output` only when all are done. Returns their paths."""
    files = [file for name in FILES if name in names for file in FILES[name]]
    if not overwrite and (present := [file for file in files if (output / file).exists()]):
        raise OutputError(f"{output / present[0]}: already exists; replace it with --overwrite")
    scenes, work = cache(partial(make_scenes, plan, stage)), plan.work_folder(output)
    if set(names) - {"glyphs", "reader"}:
        scenes()  # bad data fails before anything is written
    with writing(output):
        work.mkdir(parents=True, exist_ok=True)
        for name, fit in {
            "gate": train_gate,
            "er": train_er,
            "glyphs": train_glyphs,
            "lbp": train_lbp,
            "adaboost": train_adaboost,
            "lines": train_lines,
            "reader": train_reader,
            "map": train_map,
        }.items():
            if name in names and not (work / f"{name}.done").exists():
                fit(plan, scenes, work, stage)
                (work / f"{name}.done").touch()
        for file in files:
            shutil.copyfile(work / file, output / file)
        if all(checkpoint.stem in names for checkpoint in work.glob("*.checkpoint")):
            shutil.rmtree(work)
    return [output / file for file in files]


def make_scenes(plan: Plan, stage: Stage) -> SceneMaker:
    count = plan.scaled(SPRITES)
    advance = stage("Reading the data, setting text", count)
    data, typesetter = corpus.load(plan.data, plan.held_out), Typesetter(plan.fonts)
    rng, sprites = np.random.default_rng(plan.seed), []
    for done in range(count):
        sprites.append(typesetter.sprite(rng))
        advance(done + 1)
    return SceneMaker(data, sprites)


def train_gate(plan: Plan, scenes: Scenes, folder: Path, stage: Stage) -> None:
    count = plan.scaled(GATE_FRAMES)
    for layout in THOROUGH, QUICK:
        models.save(fit_gate.fit(scenes(), layout, plan.seed, count, stage(layout.file, count)), folder / layout.file)


def train_er(plan: Plan, scenes: Scenes, folder: Path, stage: Stage) -> None:
    count = plan.scaled(ER_SCENES)
    trees, svm = fit_er.fit(scenes(), plan.seed, count, stage("Both stages of ER", 2 * count))
    models.save(trees, folder / models.ER_FIRST_STAGE)
    models.save(svm, folder / models.ER_SECOND_STAGE)


def train_glyphs(plan: Plan, _: object, folder: Path, stage: Stage) -> None:
    count, words = plan.scaled(GLYPH_LINES, FEWEST_GLYPH_LINES), fit_glyphs.transcripts(plan.data)
    model = fit_glyphs.fit(Typesetter(plan.fonts), words, plan.seed, count, stage(models.GLYPHS, count))
    models.save(model, folder / models.GLYPHS)


def train_lbp(plan: Plan, scenes: Scenes, folder: Path, stage: Stage) -> None:
    count = plan.scaled(LBP_SCENES)
    models.save(fit_lbp_map.fit(scenes(), plan.seed, count, stage(models.LBP_MAP, count)), folder / models.LBP_MAP)


def train_adaboost(plan: Plan, scenes: Scenes, folder: Path, stage: Stage) -> None:
    count, name = plan.scaled(ADABOOST_SCENES), models.WENG_COMPONENTS
    models.save(
        fit_weng.fit(scenes(), AdaboostDetector(Settings().adaboost), plan.seed, count, stage(name, count)),
        folder / name,
    )


def train_lines(plan: Plan, scenes: Scenes, folder: Path, stage: Stage) -> None:
    """On the lines of every component method, with the models that this run has fitted so far."""
    count, name = plan.scaled(LINE_SCENES), models.LINE_JUDGE
    settings = Settings(models=str(folder) if models.holds_any(folder) else None)
    detectors = [METHODS[method].build(settings) for method in fit_lines.METHODS]
    components = [detector for detector in detectors if isinstance(detector, ComponentDetector)]
    models.save(fit_lines.fit(scenes(), components, plan.seed, count, stage(name, count)), folder / name)


def train_reader(plan: Plan, _: object, folder: Path, stage: Stage) -> None:
    steps, name = plan.scaled(READER_STEPS, fewest=2), models.QUICK_READER
    strips = StripMaker(corpus.load(plan.data, plan.held_out), Typesetter(plan.fonts), labelled_words(plan.data))
    fit_reader.fit(strips, plan.seed, steps, folder / "reader.checkpoint", stage(name, steps)).export(folder / name)


def train_map(plan: Plan, scenes: Scenes, folder: Path, stage: Stage) -> None:
    steps = plan.scaled(MAP_STEPS, fewest=2)
    fit_map.fit(scenes(), plan.seed, steps, folder / "map.checkpoint", stage(models.MAP, steps)).export(
        folder / models.MAP
    )
