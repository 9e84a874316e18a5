title: A porous pad that blocks half of an air channel
dimensions: 2d
length_unit: mm
regions:
  air:
    fluid: {name: air}
    shape: {type: box, from: [0, 0], to: [80, 10]}
zones:
  pad: {type: porous, shape: {type: box, from: [20, 0], to: [30, 5]}, permeability: 2e-8 m2}
boundaries:
  fan: {at: x_min, type: inlet, speed: 5 cm/s, profile: developed}
  vent: {at: x_max, type: outlet}
answers:
  loss: {type: pressure_drop, from: fan, to: vent}
  fastest: {type: maximum, field: speed}
