title: A steel pipe, between smooth and rough
dimensions: axisymmetric
regions:
  water:
    fluid: {density: 1000, viscosity: 1e-3}
    shape: {type: box, from: [0, 0], to: [3, 0.075]}
boundaries:
  in: {at: x_min, type: inlet, speed: 1.5, profile: developed}
  out: {at: x_max, type: outlet}
  bore: {at: y_max, type: wall, roughness: 0.15 mm}
answers:
  loss: {type: pressure_drop, from: in, to: out}
