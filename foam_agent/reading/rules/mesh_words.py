"""Read which boundary plays which role, and what a request says of the user's own mesh file."""

import re
from collections.abc import Iterator, Sequence

from foam_agent.problem.requirements import Boundary, BoundaryRole, MeshFile, Role

_ROLES: dict[str, Role] = {
    "inlet": "inlet", "inflow": "inlet", "outlet": "outlet", "outflow": "outlet", "wall": "wall",
    "symmetry": "symmetry", "far": "far_field", "enter": "inlet", "leave": "outlet", "exit": "outlet",
}  # fmt: skip
_ROLE = r"(?P<role>inlet|inflow|outlet|outflow|wall|symmetry|far(?=[- ]?field))(?:[- ]?field| planes?|s)?\b"
_SIDES = ("left", "right", "top", "bottom", "front", "back")
_KIND = r"(?: (?:boundary|boundaries|patch(?:es)?|sides?|faces?|edges?|surfaces?))"
_ITEM = r"""(?:["'`‘“][\w -]{1,40}["'`’”]|[A-Za-z][\w-]{0,40})"""
_ENDS = r"(?=\s*(?:[.,;:()\n]|$)| (?:and|at|with|where)\b)"
_AND_ITEMS = rf"(?P<items>{_ITEM}(?: and {_ITEM}{_ENDS})?)"
_START = r"(?<![\w'\"])"
_PATTERNS = (
    # The left boundary is the inlet.
    rf"{_START}(?:the )?(?:patch(?:es)? |boundary )?(?P<items>{_ITEM}(?: and {_ITEM})?){_KIND}? (?:is|are|as)"
    rf" (?P<telling>the )?(?:an? )?(?:(?:fixed|solid|stationary|velocity|pressure|no.slip) )?{_ROLE}"
    r"(?![- ](?:function|temperature|velocity|pressure|speed|value))",
    # The inlet is called west; inlet (left); outlet: 'east'.
    rf"\b{_ROLE}{_KIND}?(?P<telling> (?:is|are))?(?P<naming> (?:called|named|labell?ed))?"
    rf"(?: (?:on|at)(?: the)?| the)?(?: ?[:=] ?| \(| )(?:patch(?:es)? |boundary )?{_AND_ITEMS}"
    rf"(?:{_KIND}|\))?",
    rf"{_START}(?P<items>{_ITEM})(?P<telling> )\({_ROLE}\)",
    r"\b(?P<role>enter|leave|exit)(?:s|ing)? (?P<telling>through|at|by|from|via|on) (?:the )?"
    rf"(?:patch |boundary )?(?P<items>{_ITEM}){_KIND}?",
)
# What may stand where a name could, and is none.
_ORDINARY = re.compile(
    r"no.?slip|slip|empty|fixed|uniform|parabolic|open|closed|smooth|stationary|adiabatic|insulated|hot|cold"
    r"|with|is|has|an?|at|on|it|this|that|which|there|others?|rest|all|both|else|boundar\w+|sides?|ends?|one"
    r"|(in|out)let|walls?|patch(es)?|velocity|speed|pressure|mesh|nu\w*|p_rgh|deltaT|[a-z]{3,}(ed|ing)"
    r"|gets?|have|uses?|takes?|needs?|should|must|shall|will|can|stays?|keeps?|remains?"
    r"|[UupTk]|zero|free|steady|constant|laminar|turbulent|atmospheric|ambient|temperature|air|water|flow"
    r"|\w*(Value|Gradient|Function|Pressure|Velocity|letOutlet|yPlane)|[Nn]o[Ss]lip|dirichlet|neumann"
)
_FILE = r"(?:stl|obj|surface|mesh|geometry|file|model|coordinates|units?|\S+\.(?:stl|obj|msh))(?: file)?"
_UNITS = {
    "mm": 1e-3, "milli": 1e-3, "c": 1e-2, "inch": 0.0254, "feet": 0.3048, "micro": 1e-6, "m": 1.0,
}  # fmt: skip
_UNIT = re.compile(
    rf"\b{_FILE},? ?\(?(?:(?:is|are|was) )?(?:drawn |given |saved )?"
    r"(?:in|(?<=units )are|(?<=unit )is|(?<=units):) "
    r"(?P<unit>mm|cm|m|(?:milli|centi|micro)?met(?:er|re)s|inches|feet|microns)\b(?!/)\)?",
    re.IGNORECASE,
)
_FLOW = re.compile(
    r"\b(?P<way>around|past|over|through|inside) (?:the|my|this|an?) (?:(?:attached|given|supplied) )?"
    r"(?:STL|OBJ|\S+\.(?:stl|obj))\b(?: (?:file|surface|body|geometry|model))?",
    re.IGNORECASE,
)
_MENTION = re.compile(
    r"\b(?:(?:on|using|use|with|from) )?"
    r"(?:my|our|this|the (?:attached|given|supplied|provided)|the(?= gmsh| fluent))"
    r"(?: own)?(?: (?:gmsh|fluent|openfoam))? (?:poly)?mesh(?: file)?\b",
    re.IGNORECASE,
)


def read_roles(request: str, patches: Sequence[str] = ()) -> Iterator[BoundaryRole]:
    """A plain word is a name if the request says so, has a mesh of its own, or speaks so of both ends."""
    hinted = list(_roles(request, trusting=True))
    ends = {each.boundary.role: each.boundary.name for each in hinted if each.boundary.name}
    both_ends = {"inlet", "outlet"} <= ends.keys() and ends["inlet"] != ends["outlet"]
    found = hinted if both_ends or _MENTION.search(request) else _roles(request, trusting=False)
    own = _roles_of_patches(request, patches)
    return iter({each.boundary: each for each in (*found, *own)}.values())


def _roles_of_patches(request: str, patches: Sequence[str]) -> Iterator[BoundaryRole]:
    """The names of the user's mesh are names whatever they look like, and may be listed with commas."""
    names = [name for name in patches if name.lower() not in _SIDES and not re.fullmatch(_ROLE, name)]
    if not names:
        return
    name = rf"(?<![\w-])(?:{'|'.join(map(re.escape, names))})(?![\w-])"
    item = rf"""["'`]?{name}["'`]?"""
    items = rf"(?P<items>{item}(?:(?:,? and|,) {item}(?! (?:is|are)\b))*)"
    patterns = (
        rf"\b(?i:{_ROLE}){_KIND}?(?: is| are|:)(?: called| named)? {items}",
        rf"(?P<items>{item}(?:(?:,? and|,) {item})+(?= are)|{item}) (?:is|are) (?:the |an? )?{_ROLE}",
        rf"\b(?P<role>enter|leave|exit)(?:s|ing)? (?:through|at|by|from|via) (?:the )?{items}",
    )
    for match in (match for pattern in patterns for match in re.finditer(pattern, request)):
        role = _ROLES[match["role"].lower()]
        for own in re.findall(name, match["items"]):
            yield BoundaryRole(quote=match[0], boundary=Boundary(name=own, role=role))


def _roles(request: str, *, trusting: bool) -> Iterator[BoundaryRole]:
    for match in (match for pattern in _PATTERNS for match in re.finditer(pattern, request, re.IGNORECASE)):
        said = match.groupdict().get("naming") or "patch" in match[0].lower()
        hinted = trusting and (match["telling"] or re.search("[:=]", match[0]))
        for item in re.findall(_ITEM, re.sub(r" and |\bthe ", " ", match["items"], flags=re.IGNORECASE)):
            if boundary := _boundary(item, _ROLES[match["role"].lower()], bool(said or hinted)):
                yield BoundaryRole(quote=match[0], boundary=boundary)


def read_mesh_file(request: str) -> Iterator[MeshFile]:
    for match in _UNIT.finditer(request):
        unit = next(size for start, size in _UNITS.items() if match["unit"].lower().startswith(start))
        yield MeshFile(quote=match[0], unit=unit)
    for match in _FLOW.finditer(request):
        is_inside = match["way"].lower() in ("through", "inside")
        yield MeshFile(quote=match[0], flow="through" if is_inside else "around")
    for match in _MENTION.finditer(request):
        yield MeshFile(quote=match[0])


def _boundary(item: str, role: Role, is_name: bool) -> Boundary | None:
    name = item.strip("\"'`‘’“”")
    if name == item and name.lower() in _SIDES:
        return Boundary.model_validate({"side": name.lower(), "role": role})
    if _ORDINARY.fullmatch(name) or (name == item and _ORDINARY.fullmatch(name.lower())):
        return None
    is_name = is_name or name != item or bool(re.search(r"_|[a-z][A-Z]|[a-z]\d", name))
    return Boundary(name=name, role=role) if is_name else None
