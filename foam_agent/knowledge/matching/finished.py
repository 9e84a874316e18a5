"""A tutorial's traits as they stand in the finished case, so that no word is confirmed by what is gone."""

import numpy as np

from foam_agent.knowledge.corpus import Source
from foam_agent.knowledge.shape import Blocks
from foam_agent.knowledge.traits import traits_of
from foam_agent.knowledge.tutorial import Tutorial
from foam_agent.knowledge.vocabulary import split, terms
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.mesh import MeshFacts
from foam_agent.openfoam.patches import roles

_ALTERABLE = (
    "square", "cubic", "tall", "backward-facing step", "forward-facing step", "supersonic", "inviscid",
    "viscous", "heated from below", "differentially heated", "porous", "rotating", "moving mesh",
)  # fmt: skip
"""The traits that a new size, value or mesh can take away or bring about."""
_PASSAGES = ("pipe", "duct", "channel", "tube", "passage", "fitting", "valve", "housing", "part", "component")
_BRANCHES = ("manifold", "header", "splitter", "distributor", "junction", "branch")
_BENDS = ("bend", "elbow")
_STRAIGHT = np.cos(np.radians(10))


def as_finished(tutorial: Tutorial, case: Case, new_mesh: MeshFacts | None, *, is_users: bool) -> Tutorial:
    """`new_mesh` is one that has taken the place of the tutorial's."""
    source = Source(tutorial.path, case.installation, case.root)
    found = [trait for trait in traits_of(source, Blocks.of(source)) if trait in _ALTERABLE]
    lost = [trait for trait in tutorial.traits if trait in _ALTERABLE and trait not in found]
    if new_mesh:
        nouns = _nouns(case, new_mesh)
        lost += [noun for noun in (*_BRANCHES, *_BENDS) if noun not in nouns]
        found += nouns if is_users else []
    gone = {term for trait in lost for term in terms(trait)}
    title = " ".join(word for word in split(tutorial.title) if gone.isdisjoint(terms(word)))
    return tutorial.model_copy(
        update={
            "traits": (*(trait for trait in tutorial.traits if trait not in lost), *found),
            "title": title,
            "name": tutorial.name if gone.isdisjoint(terms(tutorial.name)) else title,
            "patches": tuple(name for name in tutorial.patches if gone.isdisjoint(terms(name))),
        }
    )


def _nouns(case: Case, mesh: MeshFacts) -> list[str]:
    """What a mesh with these ports can be called."""
    held = roles(case, mesh)
    inlets, outlets = (
        [np.array(patch.normal) for patch in mesh.patches if held.get(patch.name) == role]
        for role in ("inlet", "outlet")
    )
    if not (inlets and outlets):
        return []
    turns = any(-inlet @ outlet < _STRAIGHT for inlet in inlets for outlet in outlets)
    return [*_PASSAGES, *_BRANCHES * (len(inlets + outlets) > 2), *_BENDS * bool(turns)]
