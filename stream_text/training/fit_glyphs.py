"""Fitting the glyph reader: prototypes from rendered fonts, and bigrams from the labelled sets' words."""

import string
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from stream_text.errors import InputError
from stream_text.grouping import ink
from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats, Ints, Pixels
from stream_text.labels import read_rows
from stream_text.reading.directions import direction_features
from stream_text.reading.glyph_reader import line_picture
from stream_text.reading.pieces import INKED, LINE_HEIGHT, MARGIN, Pieces, cut_line
from stream_text.reading.prototypes import STEP, GlyphModel
from stream_text.training.fonts import LATIN, Typesetter, made_up_line
from stream_text.training.lettering import FONT_SIZE, sprite
from stream_text.training.scenes import Advance

ALPHABET = string.ascii_letters + string.digits + ".,:;!?'\"-()/%&$£€@#+<>*áàâãäçéèêíñóôõöúùüß¿¡"
JUNK = SPACE = len(ALPHABET)
WHOLE, WRONG = 0.75, 0.62
"""How far a run's ink and a character's must agree for the run to be that character, and to be none."""
SAMPLES_PER_PROTOTYPE, MOST_PROTOTYPES, DIMENSIONS = 4, 170, 44


def fit(typesetter: Typesetter, words: Iterable[str], seed: int, count: int, advance: Advance) -> GlyphModel:
    """From `count` made-up lines, which are cut just as a real line is."""
    rng, samples, labels, fonts = np.random.default_rng([seed, 5]), [], [], set()
    for done in range(count):
        fonts.add(font := typesetter.font(LATIN, rng))
        features, own = examples(made_up_text(rng, done), font, rng)
        samples.append(features)
        labels.append(own)
        advance(done + 1)
    return model_of(np.concatenate(samples), np.concatenate(labels), metrics(sorted(fonts)), bigrams(words), seed)


def transcripts(data: Path) -> list[str]:
    """With none, every character is as likely to follow as another."""
    if not data.is_dir():
        raise InputError(str(data), "no such folder")
    rows = (row for truth in sorted(data.glob("*/truth.jsonl")) for row in read_rows(truth) if row.split == "train")
    return [str(box.text) for row in rows for box in row.boxes if box.text and not box.ignore]


def made_up_text(rng: np.random.Generator, number: int) -> str:
    """Each line brings in the next character of the alphabet, so that even a few hundred lines show them all."""
    if rng.random() < 0.08:  # a word such as "more" fills its box as capitals do
        return "".join(rng.choice(list("aaceeemnnoorrssuvwxz"), rng.integers(2, 6)))
    text = list(made_up_line(LATIN, rng)[: rng.integers(4, 20)].strip())
    for place in np.flatnonzero(rng.random(len(text)) < 0.12):
        text[place] = ALPHABET[rng.integers(len(ALPHABET))]
    text.insert(int(rng.integers(len(text) + 1)), ALPHABET[number % len(ALPHABET)])
    return "".join(char for char in text if char in ALPHABET or char == " ")


def set_line(text: str, font: Path, rng: np.random.Generator) -> tuple[Pixels, Pixels]:
    """The ink, and for each pixel the number from 1 of the character that it belongs to."""
    page, owners = np.zeros((2, 4 * FONT_SIZE, (2 * len(text) + 4) * FONT_SIZE), np.uint8)
    pen, tracking, missing = 2.0 * FONT_SIZE, rng.normal(-0.01, 0.03) * FONT_SIZE, sprite(font, "\uffff")[0]
    for number, char in enumerate(text, 1):
        coverage, left, top, advance = sprite(font, char)
        place = np.s_[max(5 * FONT_SIZE // 2 + top, 0) :, max(round(pen) + left, 0) :]
        patch, own = (plane[place][: coverage.shape[0], : coverage.shape[1]] for plane in (page, owners))
        if patch.shape == coverage.shape and not np.array_equal(coverage, missing):
            own[coverage > patch] = number
            np.maximum(patch, coverage, out=patch)
            pen += tracking
        pen += advance
    return page[:, : round(pen) + 2 * FONT_SIZE], owners[:, : round(pen) + 2 * FONT_SIZE]


def examples(text: str, font: Path, rng: np.random.Generator) -> tuple[Floats, Ints]:
    """The features and labels of a line's characters, and of as many runs that are none."""
    page, owners = set_line(text, font, rng)
    left, top, width, height = cv2.boundingRect(page)
    small = worn(page, max(height, 8), rng)
    scale = np.array(small.shape[::-1], np.float32) / page.shape[::-1]
    slack = height * (ink.MARGIN + rng.uniform(-0.08, 0.13, 4)) * (-1, -1, 1, 1)
    quad = quads.from_boxes(np.array([left, top, left + width + 1, top + height + 1]) + slack)[0]
    pieces = cut_line(line_picture(small, (quad * scale).astype(np.float32)))
    runs, boxes = pieces.runs()
    agreement = agreements(pieces, runs, characters_under(pieces, owners, quad), len(text))

    best = agreement.argmax(0) if len(runs) else np.zeros(0, int)
    found = [n for n, run in enumerate(best) if agreement[run, n] > WHOLE]
    junk = rng.permutation(np.flatnonzero(agreement.max(1) < WRONG))[: len(text)]
    chosen = np.concatenate([best[found], junk])
    labels = np.array([ALPHABET.index(text[n]) for n in found] + [JUNK] * len(junk), np.int32)
    return direction_features(pieces, runs[chosen], boxes[chosen]), labels


def worn(page: Pixels, height: int, rng: np.random.Generator) -> Pixels:
    """As a screen or a codec leaves it: small, squeezed, bolder or lighter, soft and noisy."""
    scale = np.exp(rng.uniform(np.log(6.5), np.log(30))) / height
    size = max(round(page.shape[1] * scale * np.exp(rng.normal(0, 0.1))), 1), max(round(len(page) * scale), 1)
    small = (cv2.resize(page, size, interpolation=cv2.INTER_AREA) / 255) ** np.exp(rng.normal(0, 0.3))
    small = cv2.GaussianBlur(small, (3, 3), rng.uniform(0.1, 0.55)) * rng.uniform(90, 200) + 30
    noisy = (small + rng.normal(0, rng.uniform(0, 4), small.shape)).clip(0, 255).astype(np.uint8)
    return np.asarray(
        cv2.imdecode(cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 100))])[1], 0),
        np.uint8,
    )


def characters_under(pieces: Pieces, owners: Pixels, quad: Floats) -> Pixels:
    """The character that each pixel of the cut line came from. Blur spreads its ink, so its claim is spread too."""
    spread = np.where(owners > 0, owners, cv2.dilate(owners, np.ones((5, 5), np.uint8)))
    spread = np.where(spread > 0, spread, cv2.dilate(spread, np.ones((7, 7), np.uint8)))
    (left, top), _, (right, bottom), _ = quad
    rows, columns = np.indices(pieces.ink.shape) + 0.5
    along = (columns - pieces.slant * (rows - LINE_HEIGHT / 2) - MARGIN) / (pieces.ink.shape[1] - 2 * MARGIN)
    places = [
        (left + along * (right - left)).astype(np.float32),
        (top + rows / LINE_HEIGHT * (bottom - top)).astype(np.float32),
    ]
    return np.asarray(cv2.remap(spread, places[0] - 0.5, places[1] - 0.5, cv2.INTER_NEAREST), np.uint8)


def agreements(pieces: Pieces, runs: Ints, characters: Pixels, count: int) -> Floats:
    """For each run and character, the intersection over union of their ink."""
    inked = (pieces.ink > INKED) & (pieces.owners > 0) & (characters > 0)
    shared = np.zeros((len(pieces.boxes) + 1, count))
    np.add.at(shared, (pieces.owners[inked], characters[inked] - 1), pieces.ink[inked])
    sums = shared.cumsum(0)
    held = sums[runs[:, 1]] - sums[runs[:, 0]]
    result: Floats = held / np.maximum(held.sum(1, keepdims=True) + sums[-1] - held, 1e-6)
    return result


def metrics(fonts: list[Path]) -> Floats:
    def measured(font: Path, char: str) -> list[float]:
        coverage, left, top, advance = sprite(font, char)
        return [top, top + len(coverage), left, advance - left - coverage.shape[1]]

    table = [[measured(font, char) for char in ALPHABET] for font in fonts[:: len(fonts) // 60 + 1]]
    return np.asarray(np.median(table, 0) / FONT_SIZE, np.float32)


def bigrams(words: Iterable[str]) -> Floats:
    """A few thousand words show few pairs. So a pair's chance is that of its kinds, times that of its bare letters."""
    symbols = ALPHABET + " "
    bare = [
        unicodedata.normalize("NFD", char.lower())[0].translate(str.maketrans(string.digits, "0" * 10))
        for char in symbols
    ]
    kinds = np.array(
        [1 * char.islower() + 2 * char.isupper() + 3 * char.isdigit() + 4 * (char == " ") for char in symbols]
    )
    letters = np.unique(bare, return_inverse=True)[1].astype(np.int32)
    text = np.array([symbols.find(char) if char in symbols else SPACE for char in f" {' '.join(words)} "])
    frequency = np.bincount(text, minlength=len(symbols)) + 2.0

    def follows(groups: Ints, trust: float) -> Floats:
        """How much likelier than by chance the column's group is after the row's."""
        pairs = np.zeros((groups.max() + 1,) * 2)
        np.add.at(pairs, (groups[text[:-1]], groups[text[1:]]), 1)
        usual = np.bincount(groups, frequency) / frequency.sum()
        lift: Floats = ((pairs / usual + trust) / (pairs.sum(1, keepdims=True) + trust))[np.ix_(groups, groups)]
        return lift

    is_letter = (kinds == 1) | (kinds == 2)
    by_letter, by_kind = follows(letters, 30), follows(kinds, 10)
    chances = frequency * np.where(np.outer(is_letter, is_letter), by_letter * by_kind, np.sqrt(by_letter * by_kind))
    return np.asarray(np.log(chances / chances.sum(1, keepdims=True)), np.float32)


def model_of(samples: Floats, labels: Ints, metrics: Floats, bigrams: Floats, seed: int) -> GlyphModel:
    """Distances are taken where the characters lie farthest apart, and each is thinned to its typical forms."""
    kept, held = np.s_[len(labels) // 50 :], np.s_[: len(labels) // 50]
    is_character = labels[kept] != JUNK
    analysis = LinearDiscriminantAnalysis("eigen", shrinkage=0.02).fit(
        samples[kept][is_character], labels[kept][is_character]
    )
    mean, projection = samples.mean(0), analysis.scalings_[:, :DIMENSIONS].astype(np.float32)
    points = (samples[kept] - mean) @ projection
    prototypes, owners = [], []
    for label in np.unique(labels[kept]):
        own = points[labels[kept] == label]
        for part in np.array_split(own, 1) if label != JUNK else coarse_groups(own, seed):
            count = min(-(-len(np.unique(part, axis=0)) // SAMPLES_PER_PROTOTYPE), MOST_PROTOTYPES)
            prototypes.append(
                KMeans(count, init="random", n_init=1, max_iter=6, random_state=seed).fit(part).cluster_centers_
            )
            owners += [label] * count
    stored = (np.concatenate(prototypes) / STEP).round().clip(-127, 127).astype(np.int8)
    model = GlyphModel(
        np.array(list(ALPHABET)),
        mean,
        projection,
        stored,
        np.array(owners, np.int32),
        np.ones(1, np.float32),
        metrics,
        bigrams,
    )
    distances = model.neighbours(model.placed(samples[held]))[1][labels[held] != JUNK, 0]
    return replace(model, usual_distance=np.median(distances, keepdims=True))


def coarse_groups(points: Floats, seed: int) -> list[Floats]:
    """What is not a character has many more forms than any character has."""
    groups = KMeans(min(24, len(points)), init="random", n_init=1, max_iter=6, random_state=seed).fit_predict(points)
    return [points[groups == group] for group in np.unique(groups)]
