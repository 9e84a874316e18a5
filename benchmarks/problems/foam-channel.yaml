title: A channel full of open foam, whose walls still matter
dimensions: 2d
length_unit: mm
regions:
  oil:
    fluid: {density: 900, viscosity: 0.05}
    shape: {type: box, from: [0, 0], to: [80, 10]}
zones:
  foam: {type: porous, shape: {type: box, from: [0, 0], to: [80, 10]}, permeability: 1 mm2}
boundaries:
  in: {at: x_min, type: inlet, pressure: 100}
  out: {at: x_max, type: outlet}
answers:
  flow: {type: flow_rate, through: out}
