"""Scoring a reader alone, on the true boxes."""

import unicodedata
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from stream_text.evaluation.counts import Counts, Figures, ratio
from stream_text.grouping.ink import with_margin
from stream_text.labels import TruthBox
from stream_text.reading.polarity import is_light_on_dark
from stream_text.reading.reader import THOROUGH, LineReader, with_colour_kept
from stream_text.reading.readings import vote
from stream_text.reading.strips import View
from stream_text.types import Detection, Frame


def transcribed(truth: Sequence[TruthBox]) -> list[TruthBox]:
    return [box for box in truth if not box.ignore and box.text not in (None, "")]


def read_words(reader: LineReader, frame: Frame, words: Sequence[TruthBox]) -> list[str]:
    """Each box gets the margin that a detector would give it. A doubtful reading counts as any other."""
    frame, texts = with_colour_kept(frame), []
    for word in words:
        quad = with_margin(np.array(word.quad, np.float32))
        view = View(frame, quad, is_light_on_dark(frame, Detection(quad, 1.0, "truth")))
        texts.append(vote(reader.read([view], THOROUGH).readings).text)
    return texts


def word_counts(words: Sequence[TruthBox], texts: Sequence[str]) -> Counts:
    """Case and punctuation count. A word's errors are its edit distance, up to its length."""
    pairs = [(unicodedata.normalize("NFC", str(word.text)), text) for word, text in zip(words, texts, strict=True)]
    return {
        "words": len(pairs),
        "right_words": sum(true == read for true, read in pairs),
        "characters": sum(len(true) for true, _ in pairs),
        "right_characters": sum(max(len(true) - Levenshtein.distance(true, read), 0) for true, read in pairs),
    }


def word_figures(counts: Counts) -> Figures:
    return {
        "characters_right": ratio(counts["right_characters"], counts["characters"]),
        "words_right": ratio(counts["right_words"], counts["words"]),
    }
