title: A smooth main at Re 2 million
dimensions: axisymmetric
regions:
  water:
    fluid: {density: 1000, viscosity: 1e-3}
    shape: {type: box, from: [0, 0], to: [16, 0.4]}
boundaries:
  in: {at: x_min, type: inlet, speed: 2.5, profile: developed}
  out: {at: x_max, type: outlet}
answers:
  loss: {type: pressure_drop, from: in, to: out}
