title: A concrete main
dimensions: axisymmetric
regions:
  water:
    fluid: {density: 1000, viscosity: 1e-3}
    shape: {type: box, from: [0, 0], to: [12, 0.3]}
boundaries:
  in: {at: x_min, type: inlet, speed: 2, profile: developed}
  out: {at: x_max, type: outlet}
  bore: {at: y_max, type: wall, roughness: 1 mm}
answers:
  loss: {type: pressure_drop, from: in, to: out}
