import re

from foam_agent.reading.rules.vocabulary import data, glossary, key_of

# These come with a template, or from the tokeniser.
OTHER_CUES = {
    "small_talk",
    "unknown", "open", "close", "colon", "case", "scenery", "stream", "alias", "letter", "owns",
    "region", "entry", "model.species", "state", "along", "across", "cited", "kept", "falls", "arrow",
    "model.solver",
}  # fmt: skip


def test_every_label_and_class_in_a_pattern_exists():
    """A misspelt one would silently match nothing."""
    patterns = data("context")["patterns"]
    text = " ".join([*patterns, *patterns.values()])
    labels = {label for meaning in glossary().values() for label in meaning.labels}
    symbols = {each.id for meaning in glossary().values() for each in meaning.symbols}
    assert set(re.findall(r"@([\w.]+)", text)) <= labels | symbols | OTHER_CUES
    assert set(re.findall(r"%(\w+)", text)) <= data("context")["classes"].keys()


def test_every_phrase_that_a_pattern_stands_for_has_a_meaning():
    own = {
        phrase.strip() for each in data("settings")["setting"] for phrase in each.get("words", "").split(",")
    }
    phrases = {meant for meant in data("context")["patterns"].values() if "@" not in meant}
    assert {each for each in phrases - own if key_of(each) not in glossary()} <= {"itself", "no boundary"}
