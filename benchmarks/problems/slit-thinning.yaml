title: A shear-thinning paste in a slit
dimensions: 2d
length_unit: mm
regions:
  paste:
    fluid: {density: 1050, rheology: {type: power_law, consistency: 5 Pa s^n, index: 0.7}}
    shape: {type: box, from: [0, 0], to: [120, 10]}
boundaries:
  in: {at: x_min, type: inlet, speed: 0.2, profile: developed}
  out: {at: x_max, type: outlet}
answers:
  loss: {type: pressure_drop, from: in, to: out}
  centre: {type: probe, field: speed, at: [60, 5]}
