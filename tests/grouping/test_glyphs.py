import numpy as np

from stream_text.grouping.glyphs import glyph_boxes, word_boxes


def mask_of(*boxes):
    mask = np.zeros((40, 120), bool)
    for left, top, right, bottom in boxes:
        mask[top:bottom, left:right] = True
    return mask


def test_a_dot_joins_its_letter_and_a_full_stop_does_not():
    mask = mask_of((10, 5, 14, 9), (10, 12, 14, 32), (20, 5, 24, 32), (28, 28, 32, 32))
    assert glyph_boxes(mask).tolist() == [[10, 5, 14, 32], [20, 5, 24, 32], [28, 28, 32, 32]]


def test_radicals_join_into_squares():
    def radical(left):
        return [(left, 5, left + 2, 33), *((left, top, left + 12, top + 2) for top in (5, 14, 22, 31))]

    mask = mask_of(*(box for left in (10, 25, 42, 57) for box in radical(left)))
    assert glyph_boxes(mask).tolist() == [[10, 5, 37, 33], [42, 5, 69, 33]]


def test_touching_letters_part_at_the_thin_place():
    first, second = glyph_boxes(mask_of((10, 5, 27, 33), (27, 31, 28, 33), (28, 5, 46, 33)))
    assert first[2] == second[0] == 27


def test_word_gaps_are_judged_against_the_letter_spacing():
    def words(*gaps):
        lefts = np.cumsum([0, *gaps]) + 12 * np.arange(len(gaps) + 1)
        return len(word_boxes(np.int32([[left, 0, left + 12, 24] for left in lefts])))

    assert words(2, 2, 10, 2, 2) == 2
    assert words(10, 10, 10, 10, 10) == 1
    assert words(10, 10, 28, 10, 10) == 2
