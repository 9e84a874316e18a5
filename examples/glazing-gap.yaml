title: Natural convection between two panes
dimensions: 2d
length_unit: mm
regions:
  air:
    fluid: {name: air, temperature: 8 degC}
    shape: {type: box, from: [0, 0], to: [20, 80]}
boundaries:
  indoors: {at: x_min, type: wall, temperature: 16 degC}
  outdoors: {at: x_max, type: wall, temperature: 0 degC}
physics: {gravity: [0, -9.81]}
answers:
  loss: {type: heat_flow, boundary: indoors}
  nusselt: {type: nusselt, boundary: indoors}
