"""A porous bed across a passage."""

from foam_agent.reading.problem.drafts import Value, assumed, made_of
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.layout import Layout, box


def bed_depths(facts: Facts) -> list[Value]:
    names = ("length", "thickness", "depth", "height")
    found = [facts.take(name, ("bed", "particle")) for name in names]
    return [depth for depth in (*found, facts.take("depth"), facts.take("level")) if depth]


def with_bed(facts: Facts, layout: Layout) -> None:
    """A porous zone across the passage."""
    is_porous = facts.find("thing", "bed") or facts.find(
        "value", "permeability", "porosity", "solid_fraction"
    )
    if not is_porous or layout.shape["type"] != "box":
        return
    facts.said("thing", "bed", "particle")
    permeability, porosity = facts.take("permeability"), facts.take("porosity")
    if not porosity and (solids := facts.take("solid_fraction")):
        porosity = made_of(1 - solids.value, solids, reason="what the solids leave free")
    grain = None if permeability else facts.diameter(("particle",)) or facts.take("particle_diameter")
    if not permeability and not (grain and porosity):
        permeability = facts.ask("What is the bed's permeability, or its particles' diameter and porosity?")
    low, high = list(layout.shape["from"]), list(layout.shape["to"].value)
    parts = [layout.shape["to"]]
    if depths := bed_depths(facts):
        low[0], high[0] = (high[0] - depths[0].value) / 2, (high[0] + depths[0].value) / 2
        parts += [depths[0], assumed(0, "the bed lies midway along the passage")]
    resistance = {"permeability": permeability, "particle_diameter": grain, "porosity": porosity}
    layout.zones["bed"] = {"type": "porous", "shape": box(low, high, *parts), **resistance}
    layout.profile = assumed("uniform", "a bed evens out the flow")
