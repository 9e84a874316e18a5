"""Schemes and linear solvers that are chosen in words. One that is said of anything else is left unread."""

import re
from collections.abc import Callable

from foam_agent.problem.requirements import NamedEntry
from foam_agent.reading.rules.clauses import Clause, require
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import Token, having, quote_of, use
from foam_agent.reading.rules.vocabulary import data

SCHEMES = "system/fvSchemes"

_RECONSTRUCTED = {"property.rho": "rho", "field.U": "U", "field.T": "T"}


def _take_whole(clause: Clause, *labels: str) -> list[Token]:
    """The words of the choice. Any others must not be able to narrow it."""
    use(own := [each for each in clause.tokens if each.has(*labels) or each.is_a("scheme", "numerics")])
    rest = (each for each in clause.content if each not in own and not (each.used and each.has("contrast")))
    require(all(each.has("model", "change", "case", "instead") for each in rest))
    return own


def _list_goes_on(clause: Clause, *labels: str) -> bool:
    """As in "Minmod for density and for temperature", where the last field has a clause of its own."""
    others = (each for each in clause.earlier + clause.later if not each.anchor)
    return any(
        each.having(*labels) and not each.having(*(f"model.{one}" for one in NUMERICS)) for each in others
    )


def _convection(scheme: str, clause: Clause, template: Template) -> list[NamedEntry]:
    """For the momentum equation."""
    if scheme == "vanLeerV" and template.fits("/reconstruct", ""):
        return _limiter("vanLeer", clause, template)
    terms = [one for one in template.entries if re.fullmatch(r"divSchemes/div\((?:rhoP|p)hi,U\)", one.path)]
    own = _take_whole(clause, "model.convection", "field.U")
    require(len(terms) == 1 and not any(each.is_a("numerics") for each in own))
    is_bounded = terms[0].value.startswith("bounded") or any(each.says("bounded") for each in own)
    value = f"{'bounded ' * is_bounded}Gauss {scheme}"
    return [NamedEntry(quote=quote_of(own), file=SCHEMES, entry=terms[0].path, value=value)]


def _gradient(scheme: str, clause: Clause, template: Template) -> list[NamedEntry]:
    own = _take_whole(clause, "model.gradient")
    require(any(each.word.startswith("grad") for each in own) and len(having(own, "model.gradient")) == 1)
    return [NamedEntry(quote=quote_of(own), file=SCHEMES, entry="gradSchemes/default", value=scheme)]


def _limiter(name: str, clause: Clause, template: Template) -> list[NamedEntry]:
    """For the fields that a density-based solver reconstructs: those that are named, or else all."""
    own = _take_whole(clause, "model.limiter", "model.convection", *_RECONSTRUCTED)
    require(not _list_goes_on(clause, *_RECONSTRUCTED))
    fields = [field for label, field in _RECONSTRUCTED.items() if having(own, label)]
    texts = {
        f"interpolationSchemes/reconstruct({each})": name + "V" * (each == "U")
        for each in fields or _RECONSTRUCTED.values()
    }
    require(texts.keys() <= {each.path for each in template.entries})
    return [
        NamedEntry(quote=quote_of(own), file=SCHEMES, entry=path, value=text) for path, text in texts.items()
    ]


def _linear_solver(name: str, clause: Clause, template: Template) -> list[NamedEntry]:
    """For the pressure or the velocity, with the smoother or preconditioner that it needs."""
    own = _take_whole(clause, "model.linear_solver", "field.p", "field.U")
    fields = [field for field in "pU" if having(own, f"field.{field}")]
    needs = data("glossary")["linear_solvers"][name]
    # Of "PCG with GAMG" one would be the preconditioner.
    require(len(having(own, "model.linear_solver")) == 1 or clause.having("from"))
    require(len(fields) == 1 and fields[0] in needs and not template.fits("/transonic=(yes|true|on)$", ""))
    require(not _list_goes_on(clause, "field"))
    keyword, value = needs[fields[0]].split()
    # A pressure that is convected has no symmetric matrix.
    require(value != "DIC" or not template.fits(r"div\(phid", ""))
    key = re.compile(rf'solvers/"?{fields[0]}(?:_rgh)?(?:Final|\.\*)?"?/solver')
    present = [each for each in template.entries if key.fullmatch(each.path)]
    require(any("Final" not in each.path for each in present))
    found = []
    for file, path, old in present:
        found.append(NamedEntry(quote=quote_of(own), file=file, entry=path, value=name))
        if old != name:
            helper = path.removesuffix("solver") + keyword
            found.append(NamedEntry(quote=quote_of(own), file=file, entry=helper, value=value, assumed=True))
    return found


NUMERICS: dict[str, Callable[[str, Clause, Template], list[NamedEntry]]] = {
    "convection": _convection,
    "gradient": _gradient,
    "limiter": _limiter,
    "linear_solver": _linear_solver,
}
