from stream_text.gating.cores import Proposal
from stream_text.gating.rivals import chosen
from stream_text.imaging import quads


def kept(*boxes):
    proposals = [Proposal(quads.from_boxes(box)[0], score, box[3] - box[1], True) for *box, score in boxes]
    return sorted(chosen(proposals, hint_score=0.8).xyxy.tolist())


def test_two_rows_win_over_their_block_though_it_scores_a_little_higher():
    rows = [0, 0, 200, 20], [20, 26, 180, 46]
    assert kept((0, 0, 200, 46, 0.93), *((*row, 0.91) for row in rows)) == list(rows)


def test_a_whole_line_wins_over_its_parts_unless_it_is_a_hint():
    parts = (0, 0, 90, 20, 0.86), (110, 0, 200, 20, 0.85)
    assert kept((0, 0, 200, 20, 0.82), *parts) == [[0, 0, 200, 20]]
    assert kept((0, 0, 200, 20, 0.79), *parts) == [list(part[:4]) for part in parts]
