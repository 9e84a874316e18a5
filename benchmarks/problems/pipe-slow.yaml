title: A smooth pipe at Re 10,000
dimensions: axisymmetric
regions:
  water:
    fluid: {density: 1000, viscosity: 1e-3}
    shape: {type: box, from: [0, 0], to: [0.4, 0.01]}
boundaries:
  in: {at: x_min, type: inlet, speed: 0.5, profile: developed}
  out: {at: x_max, type: outlet}
answers:
  loss: {type: pressure_drop, from: in, to: out}
