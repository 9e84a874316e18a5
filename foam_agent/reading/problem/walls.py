"""What holds on each wall: motion, roughness, slip and heat."""

import math
from collections import defaultdict

from foam_agent.reading.problem.claims import Claim
from foam_agent.reading.problem.drafts import Data, Value, assumed, made_of
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.heat_signs import with_sign
from foam_agent.reading.problem.layout import Layout

HEATING = ("temperature", "heat_flux", "heat", "convection")

_PAIRS = {"sides": ("left", "right"), "vertical": ("left", "right"), "horizontal": ("bottom", "top")}
_ACROSS = {"left": "right", "right": "left", "top": "bottom", "bottom": "top"}
_OF_HEAT = ("temperature", "temperature_difference", "heat", "heat_flux", "nusselt")
_UPRIGHT = {"sides", "vertical", "outer", "opposite"}
_HEAT_SIDES = ("hot", "cold")
_SMOOTH_SOLIDS = ("copper", "brass", "aluminium", "glass", "plastic", "stainless steel")
_ROUGHNESS = {"steel": 4.5e-5, "cast iron": 2.6e-4, "galvanised steel": 1.5e-4}
"""Of new pipes in metres, as on Moody's chart."""


class Walls:
    def __init__(self, facts: Facts, layout: Layout) -> None:
        self.facts, self.layout = facts, layout
        self.selectors = layout.walls | ({layout.body: layout.body} if layout.body else {})
        self.conditions: dict[str, Data] = defaultdict(dict)
        self.called: dict[str, list[str]] = {}
        """The walls that are called hot, and cold."""
        self._read_heat_sides()
        self._read_motion()
        if layout.flow != "none":
            self._read_surface()
        self._read_heat()

    @property
    def heated(self) -> list[str]:
        return [name for name, given in self.conditions.items() if any(key in given for key in HEATING)]

    @property
    def moving(self) -> list[str]:
        return [name for name, given in self.conditions.items() if "velocity" in given or "rotation" in given]

    def warmth(self, name: str) -> float:
        """For telling the hottest wall. One with a heat flux counts as that."""
        given = self.conditions[name]
        given = given.get("convection", given)
        return float(given["temperature"].value) if "temperature" in given else math.inf

    def named_by(self, claim: Claim) -> list[str]:
        """The walls that a claim is about. None, if this shape has no such wall."""
        if claim in self.layout.places:
            return [name for name in self.layout.places[claim] if name in self.selectors]
        layout, placed = (
            self.layout,
            [one for one in claim.sides if one not in _HEAT_SIDES or one in self.selectors],
        )
        if claim.owner == "lid" or claim.name == "lid":
            return ["top"] if "top" in self.selectors else []
        is_body = claim.owner in (layout.body, "obstacle", "file") or not layout.walls
        if layout.body and is_body:
            return [] if placed else [layout.body]
        if placed:
            found = [self._on_side(side) for side in placed]
            return [name for names in found for name in names] if all(found) else []
        called = [name for side in claim.sides for name in self.called.get(side, [])]
        return called or list(layout.walls)

    def _on_side(self, side: str) -> list[str]:
        if side in self.selectors:
            return [side]
        if side == "other":
            return [name for name in self.layout.walls if not self.conditions.get(name)]
        if side == "opposite":
            return self._opposite()
        if side == "either" and self.layout.kind in ("channel", "cavity"):
            return ["top" if self.layout.kind == "channel" else "left"]
        if side == "either" and self.layout.kind == "plate":
            return list(self.layout.walls)
        if side in ("inner", "outer") and list(self.layout.walls) == ["wall"]:
            return ["wall"]
        return [name for name in _PAIRS.get(side, ()) if name in self.selectors]

    def _opposite(self) -> list[str]:
        """The wall across from the only one that is given a temperature."""
        told = [
            one
            for one in self.facts.find("value", "temperature")
            if one.sides and "opposite" not in one.sides
        ]
        names = [name for one in told for name in self.named_by(one)]
        return [_ACROSS[names[0]]] if len(names) == 1 and _ACROSS.get(names[0]) in self.selectors else []

    def _set(self, claim: Claim, names: list[str], key: str, value: object) -> None:
        for name in names:
            if key in self.conditions[name] and self.conditions[name][key] != value:
                self.facts.ask(f'"{self.facts.quote(claim)}" is a second {key} for one wall. Whose is it?')
            self.conditions[name][key] = value

    def _stated(self, *names: str) -> list[tuple[Claim, list[str]]]:
        """Values that walls have. "The other walls" come last, once the rest are known."""
        found = [one for name in names for one in self.facts.values(name, None, None)]
        apart = ("fluid", "inlet", "outlet", "stream", "reference")
        found = [one for one in found if one.owner not in apart or one in self.layout.places]
        return [(one, walls) for one in found if (walls := self.named_by(one))]

    def _read_heat_sides(self) -> None:
        for claim in self.facts.claims:
            words = {claim.name, *claim.sides} & set(_HEAT_SIDES) if claim.kind != "fluid" else set()
            if len(words) == 1 and set(claim.sides) - words and (names := self.named_by(claim)):
                self.called.setdefault(words.pop(), names)
        if self.layout.kind == "cavity":
            hot = self.called.setdefault("hot", [_ACROSS[self.called.get("cold", ["right"])[0]]])
            self.called.setdefault("cold", [_ACROSS[hot[0]]])

    def _read_motion(self) -> None:
        facts, layout = self.facts, self.layout
        for claim, names in self._stated("speed"):
            is_of_a_wall = layout.kind == "cavity" or claim.owner in ("wall", "lid") or claim.sides
            name = names[0] if len(names) == 1 else "top"
            can_slide = name in ("top", "bottom") and layout.kind in ("cavity", "channel", "duct")
            if is_of_a_wall and can_slide and (len(names) == 1 or not claim.sides):
                self.slide(name, facts.value_of(claim))
        sense = facts.one_of("clockwise", "anticlockwise") if facts.values("rotation", None, None) else None
        for claim, names in self._stated("rotation"):
            if len(names) != 1:
                facts.ask(f'Which wall turns at "{facts.quote(claim)}"?')
            if layout.kind in ("cylinders", "annulus", "pipe") or names == ["cylinder"]:
                speed = facts.value_of(claim)
                turning = sense or assumed(
                    "anticlockwise", "the sense is not said, and is taken as anticlockwise"
                )
                signed = made_of(
                    -speed.value if turning.value == "clockwise" else speed.value, speed, turning
                )
                centre = layout.minus[0].get("centre") or layout.minus[0].get("move") if layout.body else None
                axis = "z" if layout.dimensions.value == "3d" else None
                self._set(claim, names, "rotation", {"speed": signed, "origin": centre, "axis": axis})
        for claim in facts.find("trait", "moving", "turning", "fixed", "couette"):
            names = self.named_by(claim)
            is_still = claim.name == "fixed" and not set(names) <= set(self.moving)
            if is_still or (claim.name != "fixed" and self.moving):
                facts.accept(claim)

    def slide(self, name: str, speed: Value) -> None:
        rest = [0.0] * (2 if self.layout.dimensions.value == "3d" else 1)
        self.conditions[name]["velocity"] = made_of([speed.value, *rest], speed)

    def _read_surface(self) -> None:
        facts = self.facts
        for claim, names in self._stated("roughness", "relative_roughness"):
            height = facts.value_of(claim)
            if claim.name == "relative_roughness":
                height = made_of(height.value * self.layout.hydraulic_diameter, height)
            self._set(claim, names, "roughness", height)
        is_rough = any("roughness" in given for given in self.conditions.values())
        if is_rough:
            facts.trait("rough", "worn")
            facts.said("solid")
        elif facts.trait("smooth") or facts.find("trait", "laminar"):
            facts.said("solid")
        else:
            self._read_material()
        for claim in facts.find("trait", "slip", "no_slip"):
            if names := self.named_by(claim):
                facts.accept(claim)
                if claim.name == "slip":
                    self._set(claim, names, "slip", Value(True, quote=facts.quote(claim)))

    def _read_material(self) -> None:
        """What a passage is made of tells its roughness. That of a body or of a bed does not matter."""
        if self.layout.flow == "around" or self.layout.zones:
            self.facts.said("solid")
        kinds = {_ROUGHNESS.get(one.name) for one in self.facts.left if one.kind == "solid"}
        if len(kinds) > 1:
            self.facts.ask("Which of the materials is the wall made of? Or give its roughness.")
        self.facts.said("solid", *_SMOOTH_SOLIDS)
        for claim in self.facts.left:
            if claim.kind == "solid" and claim.name in _ROUGHNESS:
                self.facts.trait("rough")
                self.facts.accept(claim)
                usual = assumed(_ROUGHNESS[claim.name], f"the usual roughness of new {claim.name}")
                self._set(claim, list(self.layout.walls), "roughness", usual)
            elif claim.kind == "solid":
                self.facts.ask(f'What is the roughness of the "{self.facts.quote(claim)}"?')
                self.facts.accept(claim)

    def _part_two_temperatures(self) -> None:
        """Two that do not say which face has which are one on each of two opposite faces."""
        given = self.facts.values("temperature", ("wall", "slab", "solid", ""), None)
        is_pair = len(given) == 2 and given[0].sides == given[1].sides
        if is_pair and self.layout.kind in ("slab", "cavity") and set(given[0].sides) <= _UPRIGHT:
            self.layout.places |= {one: [name] for one, name in zip(given, self.layout.walls, strict=False)}

    def _read_heat(self) -> None:
        facts = self.facts
        self._part_two_temperatures()
        for claim, names in self._stated("temperature", "heat_flux", "heat", "heat_per_length"):
            if claim.sides == ("outer",) and names == ["wall"] and not claim.owner:
                continue
            # "The pipe is at 70 °C" may as well be said of what is in it, unless the request is about heat.
            is_vague = claim.name == "temperature" and claim.owner not in ("wall", "lid") and not claim.sides
            is_of_flow = facts.asks_for("pressure_drop", "flow_rate") and claim not in self.layout.places
            if is_vague and is_of_flow and not facts.asks_for(*_OF_HEAT):
                continue
            value = facts.value_of(claim)
            if claim.name == "heat" and self.layout.dimensions.value == "2d":
                facts.ask(f'A 2D wall has no area to spread "{value.quote}" over. What is the heat flux?')
            elif claim.name == "heat" and len(names) > 1:
                facts.ask(f'How is "{value.quote}" shared among the walls? Give a heat flux.')
            value = value if claim.name == "temperature" else with_sign(facts, claim, value)
            if claim.name == "heat_per_length":
                self._set(claim, names, "heat_flux", self._spread(value))
            else:
                self._set(claim, names, claim.name, value)
        self._read_differences()
        for claim, names in self._stated("heat_transfer_coefficient"):
            # With no side named, it acts on the faces that have nothing else.
            bare = [one for one in names if claim.sides or one not in (*self.heated, *self._insulated())]
            convection = {"coefficient": facts.value_of(claim), "temperature": self._ambient(claim)}
            self._set(claim, bare or names, "convection", convection)
        for claim in facts.find("trait", "adiabatic"):
            names = self.named_by(claim)
            if (
                names
                and not set(names) <= set(self.heated)
                and not (claim.sides and set(names) & set(self.heated))
            ):
                facts.accept(claim)
        if not self.heated:
            facts.trait("isothermal")
        elif self.layout.kind == "slab":
            self.called.setdefault("hot", [max(self.heated, key=self.warmth)])

    def _spread(self, per_length: Value) -> Value:
        if (
            self.layout.kind not in ("pipe", "cylinder")
            or self.layout.regions
            or (self.layout.body and self.layout.walls)
        ):
            return self.facts.ask(f'Over what width is "{per_length.quote}" spread? Give a heat flux.')
        size = self.layout.size
        return made_of(
            per_length.value / (math.pi * size.value), per_length, size, reason="over the perimeter"
        )

    def _read_differences(self) -> None:
        """A wall that is so much hotter or colder than the request's only temperature."""
        facts, bases = self.facts, self.facts.find("value", "temperature")
        stated = self._stated("above_inlet", "below_inlet", "above_wall", "below_wall")
        if len(stated) != 1 or len(bases) != 1 or not facts.is_taken(bases[0]) or bases[0].measure:
            return
        claim, names = stated[0]
        way, reference = claim.name.split("_")
        is_of_a_wall = any("temperature" in given for given in self.conditions.values())
        is_meant = is_of_a_wall if reference == "wall" else not is_of_a_wall and self.layout.flow != "closed"
        if is_meant and (claim.sides or claim.owner in ("wall", "lid", self.layout.body)):
            base, difference = facts.value_of(bases[0]), facts.difference_of(claim)
            total = base.value + (difference.value if way == "above" else -difference.value)
            self._set(claim, names, "temperature", made_of(total, difference, base))

    def _insulated(self) -> list[str]:
        return [
            name for one in self.facts.find("trait", "adiabatic") if one.sides for name in self.named_by(one)
        ]

    def _ambient(self, coefficient: Claim) -> Value:
        """The temperature in the coefficient's own sentence, or else the only one."""
        found = self.facts.values("temperature", ("stream", "fluid"))
        own = [one for one in found if one.sentence == coefficient.sentence] or found
        if len(own) != 1:
            return self.facts.ask(f'What is the ambient temperature for "{self.facts.quote(coefficient)}"?')
        self.facts.said("thing", "stream")
        return self.facts.value_of(own[0])

    def account_for_mentions(self) -> None:
        """A wall is read if it has a condition or an answer. In `a cube on a wall` it has neither."""
        facts = self.facts
        told = [
            one for one in facts.claims if one.kind in ("value", "trait", "wanted") and facts.is_taken(one)
        ]
        for wall in facts.find("thing", "", "wall", "lid"):
            is_told = any(
                (one.owner, one.sentence) == (wall.name, wall.sentence)
                and set(one.sides) <= set(wall.sides)
                and (one.owner or one.sides)
                for one in told
            )
            is_plain = wall.lead in ("", "of", "through" if self.heated else "")
            is_plain = is_plain or (wall.lead == "between" and not self.layout.body)
            names = self.named_by(wall)
            # As in "applied over the surface".
            is_plain = is_plain or (not self.layout.body and set(names) <= set(self.heated))
            if is_told or (is_plain and names):
                facts.accept(wall)

    def account_for_heat(self) -> None:
        """Words about heat are read if the walls that they describe have some."""
        if not self.heated:
            for claim in self.facts.find("thing"):
                if set(claim.sides) & set(_HEAT_SIDES):
                    self.facts.ask(
                        f'What is the temperature or the heat flux of the "{self.facts.quote(claim)}"?'
                    )
            return
        self.facts.trait("heat_transfer", "isothermal")
        for claim in self.facts.find("trait", *_HEAT_SIDES):
            if set(self.named_by(claim)) & set(self.heated) or self.layout.flow == "none":
                self.facts.accept(claim)
        hot, cold = (
            [self.conditions[name].get("temperature") for name in self.called.get(side, [])]
            for side in _HEAT_SIDES
        )
        is_called = any(
            one.name in _HEAT_SIDES or set(one.sides) & set(_HEAT_SIDES) for one in self.facts.claims
        )
        if is_called and hot and cold and hot[0] and cold[0] and hot[0].value < cold[0].value:
            self.facts.ask("The hot wall is colder than the cold one. Which is which?")

    def boundary(self, names: list[str]) -> str | None:
        """The one boundary that is made of those walls, which an answer can then name."""
        if len(names) == 1:
            self.conditions[names[0]] = self.conditions[names[0]]
            return names[0]
        alike = names and all(self.conditions[name] == self.conditions[names[0]] for name in names)
        if not alike:
            return None
        groups = [self.selectors[name] for name in names]
        self.selectors["walls"] = [
            one for group in groups for one in (group if isinstance(group, list) else [group])
        ]
        self.conditions["walls"] = self.conditions[names[0]]
        self.layout.walls = {"walls": self.selectors["walls"]} | {
            name: at for name, at in self.layout.walls.items() if name not in names
        }
        for name in names:
            del self.conditions[name], self.selectors[name]
        return "walls"

    def boundaries(self, wanted: set[str]) -> Data:
        return {
            name: {"at": self.selectors[name], "type": "wall", **given}
            for name, given in self.conditions.items()
            if given or (name in wanted and name != self.layout.body)
        }


def speed_of(walls: Walls) -> Value | None:
    """Of the one wall that slides."""
    sliding = [given["velocity"] for given in walls.conditions.values() if "velocity" in given]
    return made_of(math.hypot(*sliding[0].value), sliding[0]) if sliding else None
