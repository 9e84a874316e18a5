"""A small problem with an exact answer, and a way to work out a problem's regime without solving it."""

from foam_agent.build.compiler.physics import set_up
from foam_agent.geometry.survey import survey
from foam_agent.problem.file import parse_problem
from foam_agent.settings import Settings

SLOT = """\
title: Oil in a slot
dimensions: 2d
length_unit: mm
regions:
  oil:
    fluid: {density: 900, viscosity: 0.09 Pa s}
    shape: {type: box, from: [0, 0], to: [40, 4]}
boundaries:
  inlet: {at: x_min, type: inlet, speed: 0.2 m/s, profile: developed}
  outlet: {at: x_max, type: outlet}
answers:
  loss: {type: pressure_drop, from: inlet, to: outlet}
"""
SLOT_LOSS = 12 * 0.09 * 0.2 * 0.04 / 0.004**2


def setup_from(text, folder):
    problem = parse_problem(text)
    return set_up(problem, survey(problem, folder, Settings()))
