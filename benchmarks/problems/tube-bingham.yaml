title: Grout in a hose
dimensions: axisymmetric
length_unit: mm
regions:
  grout:
    fluid: {density: 1700, rheology: {type: bingham, yield_stress: 12 Pa, plastic_viscosity: 0.25}}
    shape: {type: box, from: [0, 0], to: [400, 15]}
boundaries:
  in: {at: x_min, type: inlet, speed: 0.3, profile: developed}
  out: {at: x_max, type: outlet}
answers:
  loss: {type: pressure_drop, from: in, to: out}
