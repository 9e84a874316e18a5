title: Axial flow in an annulus
dimensions: axisymmetric
length_unit: mm
regions:
  mud:
    fluid: {density: 1200, viscosity: 0.1}
    shape: {type: box, from: [0, 10], to: [300, 25]}
boundaries:
  in: {at: x_min, type: inlet, speed: 0.05, profile: developed}
  out: {at: x_max, type: outlet}
  rod: {at: y_min, type: wall}
answers:
  loss: {type: pressure_drop, from: in, to: out}
  pull: {type: force, boundary: rod}
