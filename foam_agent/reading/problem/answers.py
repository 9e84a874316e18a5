"""The numbers that a request asks for, under the names that `quantities` has for them."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from foam_agent.problem.requirements import Output, Requirement, Statement
from foam_agent.reading.problem.claims import Claim
from foam_agent.reading.problem.drafts import Data, Value
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.fittings import is_total_loss
from foam_agent.reading.problem.layout import Layout
from foam_agent.reading.problem.walls import Walls

_FIELDS = {"pressure": "p", "speed": "U", "temperature": "T", "mach": "Ma", "density": "rho"}
_WITH_NO_UNIT = ("drag_coefficient", "lift_coefficient", "strouhal", "nusselt", "friction_factor")
_OF_HEAT = {
    "heat": "heat_flow",
    "nusselt": "nusselt",
    "heat_transfer_coefficient": "heat_transfer_coefficient",
}
_RESULTS_TOO = ("y_plus", "heat", "pressure_drop", "flow_rate", "mass_flow_rate")
_FORCES = ("drag", "lift", "force", "torque", "drag_coefficient", "lift_coefficient")
_STRAIGHT = ("pipe", "duct", "channel", "annulus")
_STATISTICS = {"peak": "maximum", "minimum": "minimum"}
_AT_THE_CENTRE = re.compile(
    r" (?:at|in) the cent(?:re|er)(?: of the (?:cavity|box|enclosure))? ?(?:[?.\r\n]|$)", re.IGNORECASE
)
_ON_THE_MOVING = re.compile(r"[^.,?]* on the (?:moving|sliding) ")

Named = Iterator[tuple[str, Data]]


class Answers:
    def __init__(self, facts: Facts, layout: Layout, walls: Walls) -> None:
        self.facts, self.layout, self.walls = facts, layout, walls
        self.data: Data = {}
        self.outputs: list[Requirement] = []
        wanted = [one for one in facts.left if one.kind in ("wanted", "drawn")]
        for claim in wanted:
            if claim not in layout.places and (self._is_drawn(claim) or self._is_an_input(claim)):
                facts.accept(claim)
                continue
            for name, answer in self._at_places(claim) if claim in layout.places else self._of(claim):
                facts.accept(claim)
                self._add(name, answer | {"type": Value(answer["type"], quote=facts.quote(claim))})
        # A number that cannot be given changes none of the others, so those are still solved for, in doubt.
        for claim in [one for one in wanted if self.data and not facts.is_taken(one)]:
            facts.accept(claim)
            self.outputs.append(Statement(quote=facts.quote(claim)))
        is_free = {*_WITH_NO_UNIT, *(["reattachment"] if layout.size.kind != "assumed" else [])}
        if any(answer["type"].value not in is_free for answer in self.data.values()):
            for question in facts.free_scales:
                facts.ask(question)

    @property
    def boundaries(self) -> set[str]:
        return {answer["boundary"] for answer in self.data.values() if answer.get("boundary")}

    def _is_an_input(self, claim: Claim) -> bool:
        """As the speed is in `what is the drag at this speed?`. A run always shows its Reynolds number."""
        if claim.name == "reynolds":
            return True
        stated = {one.owner for one in self.facts.find("value", claim.name)}
        is_plain = not claim.points and claim.measure in ("", "mean") and not claim.sides
        if claim.name == "temperature" and self.walls.heated and not claim.owner:
            return False
        if claim.name not in _FIELDS:
            return is_plain and bool(stated) and claim.name not in _RESULTS_TOO
        is_arriving = claim.owner in ("", "inlet", "stream") and claim.name != "pressure"
        return is_plain and bool(stated) and not claim.measure and is_arriving

    def _is_drawn(self, claim: Claim) -> bool:
        """A picture or a profile, which goes on top of the compiled case."""
        facts, field = self.facts, _FIELDS.get(claim.name)
        beside = [one for one in facts.claims if one.sentence == claim.sentence]
        lines = [one for one in beside if one.name == "centreline" and not facts.is_taken(one)]
        output: dict[str, object] = {"quote": facts.quote(claim), "field": field}
        if field and claim.lead == "from" and len(claim.points) == 2:
            output |= {"what": "profile", "points": [[*point.values, 0][:3] for point in claim.points]}
        elif field and lines and not claim.owner:
            sides = [
                one for one in beside if one.sides in (("vertical",), ("horizontal",)) and one.kind == "thing"
            ]
            facts.accept(*lines, *sides)
            output |= {"what": "profile", "centreline": sides[0].sides[0] if sides else "lengthwise"}
        elif claim.name == "profile":
            return any(one.name in _FIELDS and one.kind == claim.kind for one in beside) and bool(
                self.outputs
            )
        elif (
            claim.kind == "drawn"
            and not (claim.owner or claim.measure or claim.points)
            and (field or claim.name == "picture")
        ):
            output |= {"what": "picture", "field": field or "U"}
        else:
            return False
        self.outputs.append(Output.model_validate(output))
        return True

    def _add(self, name: str, answer: Data) -> None:
        def same(other: Data) -> bool:
            return other["type"].value == answer["type"].value and other | {"type": 0} == answer | {"type": 0}

        if not any(map(same, self.data.values())):
            count = sum(key == name or key.rstrip("0123456789") == f"{name}_" for key in self.data)
            self.data[f"{name}_{count + 1}" if count else name] = answer

    def _of(self, claim: Claim) -> Named:
        is_fed = self.layout.flow == "through"
        # As in "how much pressure does the line cost?".
        is_a_loss = claim.name == "pressure" and is_fed and not (self._is_fast() or self._is_placed(claim))
        name = "pressure_drop" if is_a_loss else claim.name
        if name == "heat_flux" and self.layout.kind == "slab":
            yield from self._of_heat(replace(claim, name="heat"))
        elif name == "temperature_difference" and is_fed and self.walls.heated:
            yield "average_T", {"type": "mean", "field": "temperature", "boundary": "outlet"}
        elif name in _FIELDS:
            yield from self._of_field(claim)
        elif name in ("y_plus", "pressure_gradient", "heat_flux"):
            what = "wall_heat_flux" if name == "heat_flux" else name
            if claim.measure in ("", "mean") or name == "y_plus":
                self.outputs.append(Output.model_validate({"quote": self.facts.quote(claim), "what": what}))
                self.facts.accept(claim)
                # Only an answer gets a band, and decides when the solve has settled.
                if name == "pressure_gradient":
                    yield from self._pressure_drops(claim)
                elif name == "heat_flux":
                    yield from self._of_heat(replace(claim, name="heat"))
        elif claim.measure not in ("", "mean"):
            yield from self._total_losses(claim)
        elif name == "pressure_drop":
            yield from self._pressure_drops(claim)
        elif name in ("flow_rate", "mass_flow_rate") and is_fed:
            for outlet in ["inlet"] if claim.owner == "inlet" else self.layout.outlets:
                ending = f"_{outlet}" if outlet != "inlet" and len(self.layout.outlets) > 1 else ""
                yield f"{name}{ending}", {"type": name, "through": outlet}
        else:
            yield from self._on_walls(claim)

    def _is_placed(self, claim: Claim) -> bool:
        return bool(claim.owner not in ("", self.layout.kind) or claim.sides or claim.measure or claim.points)

    def _at_places(self, claim: Claim) -> Named:
        """On the faces of a user's file that the request names for it."""
        name, places, ports = claim.name, self.layout.places[claim], ["inlet", *self.layout.outlets]
        is_mean, are_ports = claim.measure in ("", "mean"), set(places) <= set(ports)
        if name == "pressure_drop" and is_mean and are_ports:
            is_a_pair = len(places) == 2 and "inlet" not in places and self._is_between(claim)
            start = places[0] if is_a_pair else "inlet"
            for end in [place for place in places if place != start] or self.layout.outlets:
                yield f"{name}_{end}" if ports[2:] else name, {"type": name, "from": start, "to": end}
        for place in places:
            ending = f"_{place}" if ports[2:] or places[1:] or place not in ports else ""
            if name in ("flow_rate", "mass_flow_rate") and is_mean and are_ports:
                yield f"{name}{ending}", {"type": name, "through": place}
            elif name in _FIELDS and claim.measure != "total" and (name != "temperature" or self._has_heat()):
                statistic = _STATISTICS.get(claim.measure, "mean")
                title = f"{'average' if statistic == 'mean' else statistic}_{_FIELDS[name]}{ending}"
                yield title, {"type": statistic, "field": name, "boundary": place}
            elif name in _FORCES and place not in ports:
                yield from ((f"{title}{ending}", one) for title, one in self._of_force(name, place))
            elif name in _OF_HEAT and place in self.walls.heated:
                yield f"{_OF_HEAT[name]}{ending}", {"type": _OF_HEAT[name], "boundary": place}

    def _is_between(self, claim: Claim) -> bool:
        return self.facts.request[claim.end :].split()[0] in ("from", "between")

    def _pressure_drops(self, claim: Claim) -> Named:
        if claim.owner == "inlet" and self.layout.flow == "through":
            yield "average_p", {"type": "mean", "field": "pressure", "boundary": "inlet"}
        if len(claim.points) == 2:
            start, end = (list(point.values) for point in claim.points)
            yield "pressure_drop", {"type": "pressure_drop", "from": start, "to": end}
        elif self.layout.taps and not claim.points:
            before, behind = self.layout.taps
            yield "pressure_drop", {"type": "pressure_drop", "from": before, "to": behind}
        elif self.layout.flow == "through" and not claim.points:
            for outlet in self.layout.outlets:
                ending = f"_{outlet}" if len(self.layout.outlets) > 1 and "pressure_drop" in self.data else ""
                yield f"pressure_drop{ending}", {"type": "pressure_drop", "from": "inlet", "to": outlet}

    def _total_losses(self, claim: Claim) -> Named:
        """Only between ports, and so not where the pipes' lengths were left to the reader."""
        is_measurable = not (self.layout.taps or claim.points or self._has_heat())
        if claim.name == "pressure_drop" and is_total_loss(self.facts, claim) and is_measurable:
            drops = self._pressure_drops(replace(claim, owner=""))
            yield from ((name, drop | {"total": True}) for name, drop in drops)

    def _of_field(self, claim: Claim) -> Named:
        field, letter = claim.name, _FIELDS[claim.name]
        points = [list(point.values) for point in claim.points] or self._centre(claim)
        is_vague = claim.measure == "total" or (claim.measure == "local" and (claim.points or not points))
        if is_vague or (field == "temperature" and not self._has_heat()):
            return
        for point in points:
            axes = "xyz"[: len(point)] if field == "speed" else [""]
            for axis in axes:
                part = f"velocity_{axis}" if axis else field
                yield f"probe_{letter}{axis}", {"type": "probe", "field": part, "at": point}
        if points:
            return
        statistic = _STATISTICS.get(claim.measure, "mean")
        name = f"{'average' if statistic == 'mean' else statistic}_{letter}"
        if claim.owner in ("inlet", "outlet"):
            places = ["inlet"] if claim.owner == "inlet" else list(self.layout.outlets)
            is_given = (field, claim.owner) == ("pressure", "outlet") and not self._is_fast()
            places = places if self.layout.flow == "through" and not is_given else []
        elif claim.owner in ("wall", "lid", self.layout.body or "wall", *self.layout.walls) or claim.sides:
            names = self.walls.named_by(claim)
            if field == "temperature":
                names = [one for one in names if one in self.walls.heated] or names
            places = [place for place in [self.walls.boundary(names)] if place and field != "speed"]
            if self.layout.flow == "none" and not claim.sides:
                places = []
                yield from [(name, {"type": statistic, "field": field})] if statistic != "mean" else []
        elif statistic != "mean":
            yield name, {"type": statistic, "field": field}
            return
        else:
            # "What temperature does it reach?" is of the outlet, but "the mean temperature" may be of it all.
            is_of_outlet = field == "speed" or (
                field == "temperature" and not claim.measure and not claim.owner
            )
            places = ["outlet"] if is_of_outlet and self.layout.kind in ("pipe", "duct", "channel") else []
        for place in places:
            yield name, {"type": statistic, "field": field, "boundary": place}

    def _centre(self, claim: Claim) -> list[list[float]]:
        """Of a cavity, for `the velocity at the centre`."""
        is_plain = self.layout.kind == "cavity" and not claim.sides and claim.owner in ("", "cavity")
        is_centred = _AT_THE_CENTRE.match(self.facts.request, claim.end)
        if not (is_plain and is_centred) or claim.name == "pressure":
            return []
        return [[side / 2 for side in self.layout.shape["to"].value]]

    def _has_heat(self) -> bool:
        return bool(self.walls.heated) or self._is_fast()

    def _is_fast(self) -> bool:
        return bool(self.facts.find("value", "mach")) or self.layout.kind == "nozzle"

    def _on_walls(self, claim: Claim) -> Named:
        name, layout = claim.name, self.layout
        turning = [one for one in self.walls.moving if "rotation" in self.walls.conditions[one]]
        if name == "heat" and len(turning) == 1 and not self.walls.heated:
            yield "power", {"type": "power", "boundary": turning[0]}
        elif name == "heat" or (name in _OF_HEAT and layout.flow != "none"):
            yield from self._of_heat(claim)
        elif name in ("wall_shear", "friction_factor"):
            yield from self._of_friction(claim)
        elif name == "reattachment" and layout.kind in ("step", "expansion"):
            yield name, {"type": name, "boundary": self.walls.boundary([next(iter(layout.walls))])}
        elif name in ("strouhal", "period") and layout.body:
            for kind in dict.fromkeys((name, "strouhal")):
                yield kind, {"type": kind, "boundary": layout.body}
        elif name in _FORCES:
            is_moving = self.walls.moving and _ON_THE_MOVING.match(self.facts.request, claim.end)
            is_placed = claim.sides or (claim.owner in ("wall", "lid", layout.kind) and not is_moving)
            usual = [layout.body] if layout.body else self.walls.moving or list(layout.walls)
            if boundary := self.walls.boundary(self.walls.named_by(claim) if is_placed else usual):
                yield from self._of_force(name, boundary)

    def _of_friction(self, claim: Claim) -> Named:
        """A mean over all walls says little of a fitting or a body."""
        layout, walls = self.layout, self.walls
        is_packed = self.facts.find("value", "permeability", "porosity")
        is_straight = layout.kind in _STRAIGHT and not (layout.body or layout.taps or is_packed)
        if claim.points or not is_straight:
            return
        if claim.name == "friction_factor" and layout.flow != "through":
            return
        # With nothing but a sliding wall to drive it, a plane flow shears both walls alike.
        is_couette = (layout.kind, layout.flow) == ("channel", "closed") and not claim.sides
        if boundary := walls.boundary(walls.moving[:1] if is_couette else walls.named_by(claim)):
            yield claim.name, {"type": claim.name, "boundary": boundary}

    def _of_force(self, name: str, boundary: str) -> Named:
        layout = self.layout
        if name == "torque":
            is_solid = layout.dimensions.value == "3d"
            if self.walls.moving and not is_solid:
                yield name, {"type": name, "boundary": boundary}
        elif name.endswith("coefficient"):
            if layout.flow != "closed" and (layout.body or layout.area):
                yield name, {"type": name, "boundary": boundary, "area": self._area, "up": layout.up}
        elif layout.flow == "closed":
            yield "force_x", {"type": "force", "boundary": boundary, "direction": "x"}
        else:
            if name != "lift":
                yield "drag", {"type": "force", "boundary": boundary}
            if name == "lift" or (name == "force" and layout.kind == "airfoil"):
                direction = layout.lift or layout.across
                yield "lift", {"type": "force", "boundary": boundary, "direction": direction}

    @cached_property
    def _area(self) -> Value | None:
        facts, size = self.facts, self.layout.size.value
        facts.said("thing", "reference")
        if self.layout.dimensions.value != "2d":
            return facts.take("area") or self.layout.area
        length, area = facts.take("length", ("reference",)), facts.take("area")
        if area and not math.isclose(area.value, length.value if length else size, rel_tol=0.05):
            facts.ask(f'For what depth is "{area.quote}"? In 2D, give the reference length.')
        return length or area or self.layout.area

    def _of_heat(self, claim: Claim) -> Named:
        heated = self.walls.heated
        names = [name for name in self.walls.named_by(claim) if name in heated] if claim.sides else heated
        if self.layout.flow in ("closed", "none") and not claim.sides and heated:
            names = [max(heated, key=self.walls.warmth)]
        kind = _OF_HEAT[claim.name]
        if whole := self.walls.boundary(names):
            yield kind, {"type": kind, "boundary": whole}
        else:
            yield from ((f"{kind}_{name}", {"type": kind, "boundary": name}) for name in names)
