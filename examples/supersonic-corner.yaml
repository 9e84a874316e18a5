title: Air at Mach 2 expands round a corner
dimensions: 2d
length_unit: mm
regions:
  air:
    fluid: {name: air, viscosity: 0}
    shape: {type: polygon, points: [[0, 0], [20, 0], [100, -14], [100, 60], [0, 60]]}
boundaries:
  stream: {at: x_min, type: inlet, mach: 2, pressure: 50 kPa, temperature: 250 K}
  exit: {at: x_max, type: outlet}
answers:
  mach: {type: probe, field: mach, at: [90, 0]}
  pressure: {type: probe, field: pressure, at: [90, 0]}
