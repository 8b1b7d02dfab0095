"""Encodings, separators and quoting."""

from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.table.support import read, text
from treegui.table.read import open_table


@pytest.mark.parametrize(
    ("encoding", "words"),
    [("cp932", ["地域", "売上", "東京都", "大阪府"]), ("cp949", ["지역", "매출", "서울특별시", "부산광역시"]),
     ("cp1252", ["Région", "Dépense", "Île-de-France", "Côte d’Azur"])],
)  # fmt: skip
def test_excels_own_encodings(encoding, words, tmp_path):
    frame = read(text([words[:2], *([words[2 + row % 2], row] for row in range(20))]).encode(encoding), tmp_path)
    assert [*frame.columns, *frame.iloc[:2, 0]] == words


@settings(max_examples=150)
@given(
    st.text(
        st.characters(exclude_categories=["Cs", "Z", "Cc"], exclude_characters='",;|\ufeff')
        | st.sampled_from("\x01\x1a\x7f"),
        max_size=8,
    )
)
def test_valid_utf8_is_never_read_as_anything_else(word):
    assert open_table(f"name,n\nx{word}x,1\nplain,2\n".encode()).frame.name[0] == f"x{word}x"


@pytest.mark.parametrize("sign", "£¥€")
def test_prices_in_windows_1252(sign, tmp_path):
    content = text([[f"Price ({sign})", "y"], *([f"{sign}{row * 2.5:.2f}", "a"] for row in range(30))])
    assert read(content.encode("cp1252") + b"\x1a", tmp_path)[f"Price ({sign})"].tolist()[:3] == [0, 2.5, 5]


def test_a_quoted_cell_that_is_cut_between_pieces_stays_whole():
    # The inch marks leave each piece with an even number of quotation marks.
    data = 'n,word\n1,5" nail\n' + "2,a\n" * 20 + '3,"two\nlines"\n4,6" nail\n'
    with patch("treegui.table.formats.format.PIECE_BYTES", 100):
        assert open_table(data.encode()).frame.word.tolist()[-2:] == ["two\nlines", '6" nail']


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_an_accent_far_into_a_large_file_decides_its_encoding(encoding, tmp_path):
    (path := tmp_path / "late.csv").write_text("n,city\n" + "1,Paris\n" * 200 + "2,Orléans\n" * 3, encoding)
    with patch("treegui.table.formats.format.PIECE_BYTES", 100):
        assert open_table(path).frame.city.tolist() == ["Paris"] * 200 + ["Orléans"] * 3
