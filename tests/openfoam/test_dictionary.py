import contextlib
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import foam_agent
from foam_agent.openfoam import values
from foam_agent.openfoam.dictionary import Dictionary, EntryError, encode, read_text
from foam_agent.openfoam.expansion import expand
from foam_agent.openfoam.syntax import DictionaryError

SAMPLE = """\
/* a banner; with { brackets */
viscosity   nu [0 2 -1 0 0 0 0] 0.123456789012; // stays
speed       #eval{ 2*(3 + 4) };
active      yes;
solvers
{
    "(U|k)" { solver smooth; tolerance 1e-5; }
    p       { solver PCG; }
    pFinal  { $p; relTol 0; }
}
schemes { div((nuEff*dev2(T(grad(U))))) Gauss linear; }
blocks ( hex (0 1 2 3 4 5 6 7) core (10 20 1) simpleGrading (1 2 1) );
boundary ( inlet { type patch; faces ((0 4 7 3)); } sides { type wall; } );
#include "elsewhere"
"""


@pytest.fixture
def sample():
    return Dictionary.parse(SAMPLE, "sample")


def test_triples_give_key_value_and_type(sample):
    triples = {key: (value, kind) for key, value, kind in sample.triples()}
    assert triples["viscosity"] == ("nu [0 2 -1 0 0 0 0] 0.123456789012", "dimensioned")
    assert triples["active"] == ("yes", "switch")
    assert triples['solvers/"(U|k)"/tolerance'] == ("1e-5", "scalar")
    assert triples["schemes/div((nuEff*dev2(T(grad(U)))))"] == ("Gauss linear", "tokens")
    assert triples["#include"] == ('"elsewhere"', "directive")


@pytest.mark.parametrize(
    ("path", "value", "old", "new"),
    [
        ("viscosity", "0.5", "0.123456789012", "0.5"),
        ("blocks/0/cells", "(4 4 1)", "(10 20 1)", "(4 4 1)"),
        ("boundary/inlet/type", "wall", "type patch", "type wall"),
        ('solvers/"(U|k)"/tolerance', "1e-9", "1e-5", "1e-9"),
        ("schemes/div((nuEff*dev2(T(grad(U)))))", "none", "Gauss linear", "none"),
    ],
)
def test_an_edit_keeps_every_other_byte(sample, path, value, old, new):
    assert sample.set(path, value).text == SAMPLE.replace(old, new)


def test_a_name_under_a_pattern_is_edited_without_its_siblings(sample):
    edited = sample.set("solvers/k/tolerance", "1e-9")
    assert [edited.get(f"solvers/{path}") for path in ("k/tolerance", "k/solver", "U/tolerance")] == [
        "1e-9",
        "smooth",
        "1e-5",
    ]


def test_the_last_duplicate_wins_and_removal_takes_both():
    dictionary = Dictionary.parse("a 1;\nb 2;\na 3;\n")
    assert dictionary.get("a") == "3"
    assert dictionary.remove("a").text == "b 2;\n"


def test_a_file_saved_on_windows_keeps_its_form():
    edited = Dictionary.parse("\ufeffa 1;\r\n").set("b/c", "2")
    assert edited.get("a") == "1"
    assert edited.text.startswith("\ufeff")
    assert "\n" not in edited.text.replace("\r\n", "")


@pytest.mark.parametrize("value", ["1; other 2", "{ a 1; } b 2", "(1 2"])
def test_a_value_cannot_smuggle_in_another_entry(sample, value):
    with pytest.raises((EntryError, DictionaryError)):
        sample.set("active", value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a 1;\nb { c 2 }\n", "f:2:8: expected ';'"),
        ("a (1 2;\n", "f:1:3: '\\(' is never closed"),
        ("a 1;\n}\n", "f:2:1: unexpected '}'"),
        ('a "x;\n', "f:1:3: the string"),
        ("a {" * 200 + "}" * 200, "nested more than"),
    ],
)
def test_errors_give_file_line_and_column(text, message):
    with pytest.raises(DictionaryError, match=message):
        Dictionary.parse(text, "f")


@given(st.text(alphabet='ab1 \n;{}()[]"/*#$\\.', max_size=60))
def test_any_text_parses_whole_or_is_refused(text):
    with contextlib.suppress(DictionaryError):
        dictionary = Dictionary.parse(text)
        assert dictionary.text == text
        assert all(0 <= node.start < node.end <= len(text) for node in dictionary.root.children)
        assert all(isinstance(triple.value, str) for triple in dictionary.triples())


PIECES = [
    *'ab1 ;{}()"/#$',
    "a 1;",
    "b { a (1 2); }",
    "$a;",
    "//",
    "/*",
    "*/",
    "#{",
    "#}",
    "\r\n",
    "\udcb0",
    "f(a)",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_expands_and_takes_a_new_entry_without_losing_a_byte(text):
    with contextlib.suppress(DictionaryError):
        dictionary = Dictionary.parse(text)
        expand(dictionary, Path("text"), lambda *_: None)
        edited = dictionary.set("new", "7")
        remaining = iter(encode(edited.text))
        assert edited.get("new") == "7"
        assert all(byte in remaining for byte in encode(text))


def test_a_long_list_is_passed_whole():
    body = "(1 2 3) 4/5 #x " * 9000
    assert Dictionary.parse(f"a ({body}); b 2;").get("b") == "2"


words = st.from_regex(r"[a-z]{1,3}", fullmatch=True)


@given(st.lists(st.tuples(words, words, st.floats(allow_nan=False, allow_infinity=False)), max_size=8))
def test_what_is_set_is_what_is_read(entries):
    dictionary, expected = Dictionary.parse(""), {}
    for parent, key, number in entries:
        dictionary = dictionary.set(f"{parent}/{key}", values.to_text(number))
        expected[f"{parent}/{key}"] = pytest.approx(number, rel=1e-11)
    assert {key: values.number(value) for key, value, _ in dictionary.triples()} == expected


def test_bytes_that_are_not_utf8_survive_an_edit(tmp_path):
    (path := tmp_path / "dict").write_bytes(b"// 20 \xb0C\na 1;\n")
    assert encode(Dictionary.parse(read_text(path)).set("a", "2").text) == b"// 20 \xb0C\na 2;\n"


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5 matches such a pattern wrongly, and Debian 12 has 3.11.2."""
    sources = Path(foam_agent.__file__).parent.rglob("*.py")
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")
    assert [source.name for source in sources if possessive.search(source.read_text())] == []
