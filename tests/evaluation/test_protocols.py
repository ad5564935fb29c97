import numpy as np
import pytest

from stream_text.evaluation.boxes import BOX_PROTOCOLS
from stream_text.evaluation.characters import character_counts, character_figures
from stream_text.evaluation.words import word_counts, word_figures
from stream_text.imaging.quads import from_boxes
from stream_text.labels import TruthBox
from stream_text.types import Candidates

WORD, NEXT_WORD, FAR = (0, 0, 100, 20), (110, 0, 200, 20), (0, 100, 100, 120)


def true(box, **fields):
    return TruthBox(from_boxes(box)[0].tolist(), **fields)


def figures(protocol, truth, found):
    protocol = BOX_PROTOCOLS[protocol]
    truth = [box if isinstance(box, TruthBox) else true(box) for box in truth]
    return protocol.figures(protocol.counts(truth, found if isinstance(found, np.ndarray) else from_boxes(found)))


@pytest.mark.parametrize(
    ("truth", "found", "precision", "recall"),
    [
        ([WORD], [WORD, FAR], 0.5, 1),
        ([WORD], [(0, 0, 80, 20)], 1, 1),
        ([WORD], [(0, 0, 79, 20)], 0, 0),
        ([WORD], [(0, 0, 100, 50)], 1, 1),
        ([WORD], [(0, 0, 100, 51)], 0, 0),
        ([WORD], [(0, 0, 45, 20), (55, 0, 100, 20)], 0.8, 0.8),
        ([WORD, NEXT_WORD, FAR], [(0, 0, 200, 20)], 1, 2 / 3),
        ([WORD, true(FAR, ignore=True)], [WORD, FAR], 1, 1),
        ([WORD], [], 0, 0),
        ([], [WORD], 0, 0),
    ],
    ids="stray nearly-all too-little loose too-loose split merged ignored nothing-found nothing-true".split(),
)
def test_deteval(truth, found, precision, recall):
    scored = figures("deteval", truth, found)
    assert (scored["precision"], scored["recall"]) == pytest.approx((precision, recall))


def test_iou_pays_for_a_word_once_and_not_for_a_line():
    assert figures("iou", [WORD], [WORD, WORD]) == pytest.approx({"precision": 0.5, "recall": 1, "f": 2 / 3})
    assert figures("iou", [WORD, NEXT_WORD], [(0, 0, 210, 20)])["f"] == 0


def test_iou_measures_the_rotated_box_whatever_the_order_of_its_corners():
    rising = np.float32([[[0, 90], [90, 0], [100, 10], [10, 100]]])
    truth = [TruthBox(rising[0].tolist())]
    assert figures("iou", truth, rising[:, [0, 2, 1, 3]])["f"] == 1
    assert figures("iou", truth, [(0, 0, 100, 100)])["f"] == 0
    assert figures("deteval", truth, [(0, 0, 100, 100)])["f"] == 1


def test_nereu_judges_each_block_whole_partial_or_false():
    found = [(0, 0, 200, 20), (0, 100, 60, 120), (300, 300, 400, 320), (0, 200, 400, 280)]
    scored = figures("nereu", [WORD, NEXT_WORD, FAR, (0, 200, 100, 220)], found)
    assert scored == {"detection_rate": 0.25, "misdetection_rate": 0.25, "false_detection_rate": 0.5, "recall": 0.5}


@pytest.mark.parametrize("protocol", BOX_PROTOCOLS)
def test_figures_are_shares_even_for_boxes_without_area(rng, protocol):
    truth, found = rng.integers(0, 6, (2, 8, 4, 2)).astype(np.float32) * 10
    truth[0], found[0], found[1, :, 0] = 20, 20, 30
    scored = figures(protocol, [TruthBox(quad.tolist()) for quad in truth], found)
    assert all(0 <= share <= 1 for share in scored.values())


def test_a_character_earns_the_pixels_of_its_best_matching_candidate():
    mask = np.full((40, 100, 3), 255, np.uint8)
    mask[10:30, 10:20], mask[10:30, 40:50] = (1, 2, 3), (4, 5, 6)
    truth = [true((10, 10, 20, 30), colour=(1, 2, 3)), true((40, 10, 50, 30)), true((70, 10, 80, 30), ignore=True)]
    boxes = np.int32([[10, 10, 20, 25], [10, 18, 20, 30], [0, 0, 100, 40], [70, 10, 80, 30]])
    accepted = np.array([True, False, True, True])
    candidates = Candidates(boxes, lambda n: np.ones((boxes[n, 2:] - boxes[n, :2])[::-1], bool), accepted)
    assert character_figures(character_counts(truth, mask, candidates)) == {
        "pixel_recall": 150 / 400,
        "mean_pixel_recall": 150 / 400,
        "candidates_per_character": 2,
        "lost_characters": 1,
        "precision": 0.5,
        "recall": 0.5,
        "f": 0.5,
    }


def test_a_word_loses_no_more_characters_than_it_has():
    words = [true(WORD, text=text) for text in ("Gate", 16, "at")]
    scored = word_figures(word_counts(words, ["gate", "16", "nonsense"]))
    assert scored == {"characters_right": 5 / 8, "words_right": 1 / 3}
