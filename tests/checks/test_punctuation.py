import re

import pytest

from foam_agent.checks.punctuation import mended

SOUND = """\
gravity (0 -9.81 0); // not \u2212
boundary
(
    inlet
    {
        type patch;
        faces
        (
            (0 1 2 3)
        );
    }
    outlet
    {
        div(phi,U) upwind;
    }
);
end 1;
"""
SLIPS = {
    "closing brace": ("    }\n    outlet", "    outlet"),
    "opening brace": ("outlet\n    {", "outlet"),
    "doubled brace": ("    }\n    outlet", "    }\n    }\n    outlet"),
    "end of a list": ("        );\n", ""),
    "end of a vector": ("-9.81 0)", "-9.81 0"),
    "start of a vector": ("(0 -9.81", "0 -9.81"),
    "end of a term": ("U)", "U"),
    "semicolon in a list": ("patch;", "patch"),
    "commas": ("(0 -9.81 0)", "(0, -9.81, 0)"),
    "equals sign": ("end 1", "end = 1"),
    "typeset minus": ("-9.81", "\u22129.81"),
    "byte order mark": ("gravity", "\ufeffgravity"),
}


def words(text):
    return re.findall(r"[(){};]|[^\s(){};]+", text)


@pytest.mark.parametrize(("right", "wrong"), SLIPS.values(), ids=SLIPS)
def test_a_slip_is_put_right(right, wrong):
    assert right in SOUND
    assert words(mended(SOUND.replace(right, wrong))) == words(SOUND)


@pytest.mark.parametrize(
    "text", [SOUND, SOUND[: SOUND.index("2 3")], "shape\nall\n(1 1 1)\ngrading (1 1 1);\n"]
)
def test_what_is_sound_or_cut_short_stays(text):
    assert mended(text) == text
