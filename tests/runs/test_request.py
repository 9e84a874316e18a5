import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from foam_agent.errors import RefusedError
from foam_agent.runs.request import clean_request, read_request

REQUEST = "Kármán street\nnu = 0.01 m²/s"


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeffKármán street\r\nnu = 0.01 m²/s\r\n\r\n",
        "Ka\u0301rma\u0301n street\rnu = 0.01 m²/s",
        "Kár\u00admán street\u200b\nnu\u00a0=\u00a00.01\u00a0m²/s",
    ],
)
def test_how_a_request_was_saved_changes_nothing(saved, tmp_path):
    (file := tmp_path / "ma requête.txt").write_bytes(saved.encode())
    assert read_request(file) == REQUEST


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named_and_not_guessed(encoding, tmp_path):
    (file := tmp_path / "request.txt").write_text(REQUEST, encoding=encoding)
    with pytest.raises(RefusedError, match="Save it as UTF-8"):
        read_request(file)


@given(st.text(max_size=40))
def test_cleaning_loses_no_digit(text):
    with contextlib.suppress(RefusedError):
        assert [*filter(str.isdigit, clean_request(text))] == [*filter(str.isdigit, text)]
