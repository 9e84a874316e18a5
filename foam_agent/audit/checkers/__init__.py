"""One checker for each kind of requirement. Each reads the finished case afresh, and knows no applier."""

from collections.abc import Callable
from typing import Any

from foam_agent.audit.checkers.boundary_conditions import check_boundary_condition
from foam_agent.audit.checkers.boundary_values import check_boundary_value
from foam_agent.audit.checkers.geometry import (
    check_body,
    check_boundary_role,
    check_domain,
    check_free_shape,
    check_mesh_file,
    check_refinement,
)
from foam_agent.audit.checkers.initial_values import check_initial_value
from foam_agent.audit.checkers.mesh_size import check_cells, check_extent
from foam_agent.audit.checkers.models import check_case_kind, check_model
from foam_agent.audit.checkers.outputs import check_output
from foam_agent.audit.checkers.properties import check_flow_number, check_fluid, check_material_property
from foam_agent.audit.checkers.running import check_resources, check_statement
from foam_agent.audit.checkers.time_controls import check_time_control
from foam_agent.checks.named_entries import check_named_entry
from foam_agent.checks.subject import CannotTellError, Subject
from foam_agent.errors import FoamAgentError
from foam_agent.problem.ledger import LedgerEntry
from foam_agent.problem.requirements import Requirement

CHECKERS: dict[str, Callable[[Any, Subject], LedgerEntry]] = {
    "boundary_value": check_boundary_value,
    "boundary_condition": check_boundary_condition,
    "initial_value": check_initial_value,
    "material_property": check_material_property,
    "fluid": check_fluid,
    "flow_number": check_flow_number,
    "model": check_model,
    "case_kind": check_case_kind,
    "extent": check_extent,
    "cells": check_cells,
    "time_control": check_time_control,
    "output": check_output,
    "resources": check_resources,
    "named_entry": check_named_entry,
    "statement": check_statement,
    "domain": check_domain,
    "body": check_body,
    "free_shape": check_free_shape,
    "refinement": check_refinement,
    "boundary_role": check_boundary_role,
    "mesh_file": check_mesh_file,
}


def check(requirement: Requirement, subject: Subject) -> LedgerEntry:
    """A file that cannot be read leaves the requirement unconfirmed; preflight reports the file."""
    try:
        return CHECKERS[requirement.kind](requirement, subject)
    except (CannotTellError, FoamAgentError) as error:
        return LedgerEntry(requirement=requirement, status="unconfirmed", found=str(error))
