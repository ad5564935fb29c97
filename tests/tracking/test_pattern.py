import numpy as np
import pytest
from support import smooth_noise

from stream_text.tracking.pattern import GLYPH_WIDTH, compare


def plain_compare(ink, tones, usual, lit, ridge):
    a, b = ink - ink.mean(1, keepdims=True), ridge - ridge.mean(1, keepdims=True)
    contrast, core = max((a * b).sum() / (a * a).sum(), 1), ink > 0.75
    level, rise = (lit - lit[core].mean()) / contrast, ridge / contrast
    lost = core & (level < tones - 0.5) & (rise < 0.4)
    gained = (usual < 0.3) & (level > -0.25) & (rise > 0.7)
    counts = [lost.sum(0), lost.sum(0) + gained.sum(0), (abs(rise - usual) > 0.33).sum(0)]
    most = [np.convolve(count, np.ones(GLYPH_WIDTH)).max() for count in counts]
    return [(a * b).sum() / np.sqrt((a * a).sum() * (b * b).sum()), contrast, *most, lit[core].mean()]


def test_compare_matches_whole_array_arithmetic(rng):
    ink, tones, usual = (smooth_noise(rng, (24, 90)) / np.float32(255) for _ in range(3))
    ink = (2 * ink - 0.5).clip(0, 1)
    lit, ridge = smooth_noise(rng, (24, 90)), (ink * 120 + smooth_noise(rng, (24, 90), 130)).astype(np.uint8)
    first, last = rng.integers(0, 30), rng.integers(60, 91)
    expected = plain_compare(*(plane[:, first:last].astype(float) for plane in (ink, tones, usual, lit, ridge)))
    found = compare(ink, tones, usual, lit, ridge, first, last)
    assert found[:2] == pytest.approx(expected[:2], rel=1e-3)
    assert found[2:] == pytest.approx(expected[2:], abs=1)
