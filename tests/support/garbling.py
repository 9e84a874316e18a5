"""Requests and problem files with seeded damage. FUZZ_ROUNDS=2000 makes a long run of the tests on them."""

import json
import os
import tomllib
from functools import cache
from pathlib import Path
from random import Random

import yaml

ROOT = Path(__file__).parents[2]
SEEDS = range(int(os.environ.get("FUZZ_ROUNDS", 60)))

_NUMBERS = [
    "0",
    "-0",
    "-3",
    "1e999",
    "1e-999",
    "1e308",
    "1e-320",
    "nan",
    "inf",
    "9" * 400,
    "1/0",
    "1,2,3",
    "٣",
]
_WORDS = [
    *_NUMBERS, "", "not", "=", "%", "°", "²", "½", "x", "10^400", "m^99", "(1, 2)", "(", '"', "1 to",
    "2 x 3 x", "\n", ":", "\u202e", "İß", "{0}", "\\1", "[a", "and " * 60, "1 " * 100, "m/" * 50, "-" * 500,
]  # fmt: skip
_VALUES = [
    *_NUMBERS, None, True, [], {}, [[]], [0], [0, 0], [0, 0, 0], [1] * 4, {"type": "box"}, "", "a\0b",
    "a" * 5000, "1 m^999", "1 m/0", "2 m**2**9**9", "-300 degC", "0 mm", "1e300 km", "5 %", "1 (m", "3d", "²",
]  # fmt: skip


def garbled_request(seed):
    """Words are replaced, dropped, or brought in from another request."""
    random = Random(seed)
    words, others = (random.choice(_requests()).split(" ") for _ in range(2))
    for _ in range(random.randint(1, 4)):
        numbers = [at for at, word in enumerate(words) if word[:1].isdigit()]
        at = random.choice(numbers if numbers and random.random() < 0.5 else range(len(words) + 1))
        start = random.randrange(len(others))
        new = random.choice([[random.choice(_WORDS)], others[start : start + random.randint(1, 6)]])
        words[at : at + random.choice([0, 1, 1, 3])] = new
    return " ".join(words)


def garbled_problem(seed):
    """Still YAML, with values of another kind or size, or taken from another problem."""
    random = Random(seed)
    data, other = (json.loads(random.choice(_problems())) for _ in range(2))
    for _ in range(random.randint(1, 2)):
        holder, key = random.choice(list(_places(data)))
        lender, lent = random.choice(list(_places(other)))
        match random.randrange(5):
            case 0:
                del holder[key]
            case 1:
                holder[lent if isinstance(holder, dict) else key] = lender[lent]
            case _:
                holder[key] = json.loads(json.dumps(random.choice(_VALUES)))
    return json.dumps(data, indent=1, ensure_ascii=False)


def _places(data):
    for key in data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ():
        yield data, key
        yield from _places(data[key])


@cache
def _problems():
    files = sorted([*ROOT.glob("benchmarks/problems/*.yaml"), *ROOT.glob("examples/*.yaml")])
    return [json.dumps(yaml.safe_load(file.read_text())) for file in files]


@cache
def _requests():
    files = sorted(ROOT.glob("benchmarks/*requests/*.toml"))
    tables = [tomllib.loads(file.read_text()) for file in files]
    return [
        holder[key] for holder, key in _places(tables) if key == "request" and isinstance(holder[key], str)
    ]
