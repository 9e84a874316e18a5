"""The properties of a named solid near room temperature."""

import re
from dataclasses import dataclass

_HANDBOOK = "Incropera and DeWitt, appendix A, at 300 K"
# Conductivity, density and heat capacity, of the materials that the `ht` library does not have.
_OWN = {
    "aluminium": (237, 2702, 903, f"pure; {_HANDBOOK}"),
    "aluminium 2024": (177, 2770, 875, f"T6; {_HANDBOOK}"),
    "aluminium 6061": (167, 2700, 896, "T6; ASM Handbook, volume 2"),
    "aluminium 6063": (209, 2700, 900, "T5; ASM Handbook, volume 2"),
    "aluminium 7075": (130, 2810, 960, "T6; ASM Handbook, volume 2"),
    "copper": (401, 8933, 385, f"pure; {_HANDBOOK}"),
    "stainless steel": (14.9, 7900, 477, f"AISI 304; {_HANDBOOK}"),
    "stainless steel 316": (13.4, 8238, 468, _HANDBOOK),
    "titanium": (21.9, 4500, 522, f"pure; {_HANDBOOK}"),
    "nickel": (90.7, 8900, 444, _HANDBOOK),
    "silver": (429, 10500, 235, _HANDBOOK),
    "gold": (317, 19300, 129, _HANDBOOK),
    "tungsten": (174, 19300, 132, _HANDBOOK),
    "silicon": (148, 2330, 712, _HANDBOOK),
    "alumina": (36, 3970, 765, f"polycrystalline; {_HANDBOOK}"),
    "brick": (0.72, 1920, 835, f"common brick; {_HANDBOOK}"),
    "mineral wool": (0.038, 32, 835, f"a blanket of glass fibre; {_HANDBOOK}"),
    "FR-4": (0.3, 1850, 1100, "with no copper, through its thickness; typical of laminates' data sheets"),
}
_IN_HT = {
    "steel": "Metals, steel",
    "cast iron": "Metals, iron, cast",
    "brass": "Metals, brass",
    "bronze": "Metals, bronze",
    "lead": "Metals, lead",
    "zinc": "Metals, zinc",
    "glass": "Glass, soda lime",
    "quartz": "Glass, quartz",
    "concrete": "Concrete, medium density 2200 kg/m^3",
    "granite": "Stone, granite",
    "marble": "Stone, marble",
    "plasterboard": "Gypsum, plasterboard",
    "wood": "Timber, 500 kg/m^3",
    "plywood": "Wood, plywood 500 kg/m^3",
    "acrylic": "Plastics, acrylic",
    "polycarbonate": "Plastics, polycarbonates",
    "PTFE": "Plastics, polytetrafluoroethylene (PTFE)",
    "PVC": "Plastics, Polyvinylchloride (PVC)",
    "nylon": "Plastics, polyamide (nylon)",
    "polyethylene": "Plastics, polyethylene / polythene, high density",
    "polypropylene": "Plastics, polypropylene",
    "epoxy": "Plastics, epoxy resin",
    "rubber": "Rubber, natural",
    "silicone": "Sealant, silicone, pure",
    "ice": "Water, ice at -10 °C",
}
_ALSO = {
    "stainless": "stainless steel",
    "stainless steel 304": "stainless steel",
    "carbon steel": "steel",
    "mild steel": "steel",
    "galvanised steel": "steel",
    "glass wool": "mineral wool",
    "timber": "wood",
    "teflon": "PTFE",
    "PMMA": "acrylic",
    "HDPE": "polyethylene",
}


@dataclass(frozen=True)
class SolidProperties:
    conductivity: float
    density: float
    heat_capacity: float
    source: str


def solid_properties(name: str) -> SolidProperties | None:
    """None for a name that is not known. The nearest name is no guide, as alloys differ severalfold."""
    names = {_key(each): each for each in solid_names()} | {_key(each): to for each, to in _ALSO.items()}
    found = names.get(_key(name), "")
    if found in _OWN:
        return SolidProperties(*_OWN[found])
    if found not in _IN_HT:
        return None
    from ht.insulation import building_materials

    density, conductivity, heat_capacity = building_materials[_IN_HT[found]]
    source = f"'{_IN_HT[found]}' of EN 12524, from the ht library"
    return SolidProperties(conductivity, density, heat_capacity, source)


def solid_names() -> list[str]:
    return [*_OWN, *_IN_HT]


def _key(name: str) -> frozenset[str]:
    """The words in any order, so that "6061 aluminum" is "aluminium 6061"."""
    return frozenset(re.findall(r"[a-z]+|\d+", name.lower().replace("aluminum", "aluminium")))
