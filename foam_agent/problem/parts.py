"""What all parts of a problem share: they are frozen, take no unknown key, and say where a mistake is."""

import re
from collections.abc import Container, Iterable
from itertools import chain, count
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator
from rapidfuzz import fuzz, process

Place = tuple[str | int, ...]
"""The keys that lead to a value, such as ("boundaries", "inlet", "speed")."""

_SPELLINGS = {"center": "centre"}
_MOST_LISTED = 12


class MistakeError(ValueError):
    """A fault in a problem, and the keys that lead to it from the part that raised it."""

    def __init__(self, message: str, *place: str | int) -> None:
        super().__init__(message)
        self.place: Place = place


def nearest(word: object, choices: Iterable[str]) -> str:
    """A sentence that offers the closest choice, and lists them all if they are few."""
    options = list(choices)
    if not options:
        return "There is none to choose from."
    best = process.extractOne(str(word), options, scorer=fuzz.WRatio, processor=str.lower)
    listed = f" The choices are {', '.join(options)}." if 1 < len(options) <= _MOST_LISTED else ""
    return f"The nearest valid choice is '{best[0] if best else options[0]}'.{listed}"


def keyword(text: object) -> object:
    """`Flow rate` and `FLOW-RATE` are `flow_rate`."""
    if not isinstance(text, str):
        return text
    word = re.sub(r"[\s-]+", "_", text.strip().lower())
    return _SPELLINGS.get(word, word)


def unused_name(name: str, taken: Container[str | None]) -> str:
    """`walls`, or else `walls_2`, `walls_3` and so on."""
    return next(one for one in chain([name], (f"{name}_{n}" for n in count(2))) if one not in taken)


def _with_plain_type(given: Any) -> Any:
    if not isinstance(given, dict):
        return given
    return {
        ("type" if keyword(key) == "type" else key): (keyword(value) if keyword(key) == "type" else value)
        for key, value in given.items()
    }


PlainType = BeforeValidator(_with_plain_type)
"""For a union that is told apart by `type`, which pydantic reads before any part can tidy it."""


def _name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,63}", text):
        raise ValueError(
            f"'{text[:70]}' cannot be a name. Start with a letter, and use only letters, digits, _ and -"
        )
    return text


Name = Annotated[str, AfterValidator(_name)]
"""It becomes the name of a patch or a file, so it must mean nothing to OpenFOAM or to a shell."""


def _is_choice(annotation: object) -> bool:
    return get_origin(annotation) is Literal or any(
        get_origin(one) is Literal for one in get_args(annotation)
    )


class Part(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        validate_by_name=True,
        serialize_by_alias=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _with_known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        known: dict[str, Any] = {}
        for key, value in given.items():
            word = str(keyword(key)).removesuffix("_")
            if word not in fields:
                if value is None and str(key)[:1].isdigit():
                    raise MistakeError("a decimal comma splits a number inside { }. Write 0.5 for 0,5", key)
                raise MistakeError(f"'{str(key)[:70]}' is not a key here. {nearest(word, fields)}", key)
            if word in known:
                raise MistakeError(f"'{word}' is given twice", key)
            known[word] = keyword(value) if _is_choice(fields[word].annotation) else value
        # A key with nothing after it says as little as no key.
        return {word: value for word, value in known.items() if value is not None}

    def given(self, *names: str) -> list[str]:
        return [name for name in names if getattr(self, name) is not None]

    def require_one(self, *names: str, or_none: bool = False) -> None:
        given = self.given(*names)
        if len(given) > 1:
            raise MistakeError(f"give either {given[0]} or {given[1]}, not both", given[1])
        if not given and not or_none:
            raise MistakeError(f"one of {', '.join(names)} is needed")
