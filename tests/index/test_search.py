import csv
import io
import string
from datetime import date

import pytest
from archives import index_of
from support import parse_rows, run

import stream_text as st

HOSTILE = '=HYPERLINK("x") <script>alert(1)</script> [red]\x1b[31m'
TEXTS = [
    "MÜLLER",
    "C0VID-19",
    "BREAKINGNEWS",
    "AT&T",
    "中关村延庆",
    "The bridge is out,\nso we go by the quarry.",
    "so we go by the quarry.",
    "Harbour Master\nNorth Quay",
    "Herr Mueller",
    "Die Straße in Łódź",
    "a radar tower at the party",
    "Room 407 is a modem room",
    "govemment spokesrnan",
    "♪ NEAR OR NOT ♪",
    "ガラス",
    HOSTILE,
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return index_of(tmp_path_factory.mktemp("search") / "a?%20#.db", TEXTS)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("muller", ["MÜLLER", "~Mueller"]),
        ("Mueller", ["Mueller", "~MÜLLER"]),
        ("mu\u0308ller", ["MÜLLER", "~Mueller"]),
        ("covid-19", ["~C0VID-19"]),
        ("breaking news", ["~BREAKINGNEWS"]),
        ("braking news", ["~BREAKINGNEWS"]),
        ("AT&T", ["AT&T"]),
        ("at t", ["AT&T"]),
        ("延庆", ["延庆"]),
        ("村", ["村"]),
        ("中关材延庆", ["~中关村延庆"]),
        ("is out so we", ["is out, so we"]),
        ("the quarry", ["the quarry"]),
        ("master", ["Master"]),
        ("strasse in lodz", ["Straße in Łódź"]),
        ("art", ["~art"]),
        ("spokesman", ["~spokesrnan"]),
        ("government", ["~govemment"]),
        ("408", []),
        ("15", []),
        ("zebra", []),
        ("カラス", []),
        ("♪", ["♪"]),
        ("near or not", ["NEAR OR NOT"]),
        ("bridge OR zebra", []),
        ('"bridge"', ["~bridge"]),
        ("brid*", ["~brid"]),
        ("'; DROP TABLE sources; --", []),
        ("%", []),
    ],
)
def test_what_a_query_finds(index, query, expected):
    assert [("" if hit.is_exact else "~") + hit.text[slice(*hit.marked)] for hit in index.search(query)] == expected


def test_any_query_is_plain_text(index, rng):
    for _ in range(15):
        query = "".join(
            rng.choice([*string.punctuation, *"aA 0延\0\udcff", "AND", "NEAR(", "words:"], rng.integers(1, 9))
        )
        hits = index.search(query) if query.strip() else []
        assert all(hit.marked[0] < hit.marked[1] <= len(hit.text) for hit in hits)


def test_one_slip_anywhere_in_a_phrase_is_forgiven(tmp_path, rng):
    words = ["".join(rng.choice(list("abcdefghknopt"), size)) for size in range(6, 40, 2)]
    index = index_of(tmp_path / "a.db", [f"some {word} there" for word in words])
    for number, word in enumerate(words):
        at = rng.integers(len(word))
        for query in word[:at] + word[at + 1 :], word[:at] + "z" + word[at:], word[:at] + "z" + word[at + 1 :]:
            assert (number, False) in [(hit.start, hit.is_exact) for hit in index.search(query)], query


def test_filters_and_the_limit(tmp_path):
    index = index_of(tmp_path / "a.db", ["Harbours", "Harbour", "Harbour"], "/archive/[1999]/a.ts", "ticker")
    index_of(index.path, ["Harbour"], "/archive/2004/b\udcff.mp4")

    def found(**filters):
        return [(hit.source[9], hit.start) for hit in index.search("harbour", **filters)]

    assert found() == [("2", 0), ("[", 1), ("[", 2), ("[", 0)]
    assert found(role="subtitle") == found(path="2004") == found(path="*.mp4") == found(path="b\udcff") == [("2", 0)]
    assert found(path="[1999]", start=1.5, end="0:02") == [("[", 1)]
    assert found(exact=True) == found()[:3]
    assert found(start=date(2020, 1, 1)) == []
    assert [index.search("harbour", limit=limit).has_more for limit in (3, 4, None)] == [True, False, False]
    assert all(hit.is_exact for hit in index.search("harbour", limit=3))
    for wrong in {"role": "caption"}, {"start": "soon"}, {"end": "2030-13-01"}:
        with pytest.raises(st.SettingsError):
            found(**wrong)


def test_read_text_stays_text_in_every_output(index):
    table, as_json, as_csv, as_html = (
        run("search", "hyperlink", "--db", index.path, *option).stdout
        for option in ([], ["--json"], ["--csv"], ["--html"])
    )
    assert r"</script> [red]\x1b[31m" in table
    (record,) = parse_rows(as_json)
    assert (
        record.items()
        >= {"source": "/archive/news.ts", "start": 15, "end": 16, "text": HOSTILE, "role": "subtitle"}.items()
    )
    assert next(csv.DictReader(io.StringIO(as_csv)))["text"] == f"'{HOSTILE}"
    assert ("=<mark>HYPERLINK</mark>" in as_html, "<script" in as_html) == (True, False)


def test_exit_codes_follow_grep(index, tmp_path):
    nothing, missing = run("search", "zebra", "--db", index.path), run("search", "zebra", "--db", tmp_path / "no.db")
    assert (nothing.returncode, nothing.stdout, missing.returncode) == (1, "", 2)
    assert "Nothing is unread, failed or unfinished" in nothing.stderr
    assert not list(tmp_path.iterdir())
