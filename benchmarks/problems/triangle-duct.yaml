title: A duct whose section is an equilateral triangle
dimensions: 3d
length_unit: mm
regions:
  oil:
    fluid: {density: 900, viscosity: 0.2}
    shape:
      type: extrude
      profile: {type: polygon, points: [[0, 0], [12, 0], [6, 10.392305]]}
      length: 30
boundaries:
  in: {at: z_min, type: inlet, speed: 0.04, profile: developed}
  out: {at: z_max, type: outlet}
answers:
  loss: {type: pressure_drop, from: in, to: out}
