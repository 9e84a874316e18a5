title: Air at Re 50,000 in a heated tube, far from its entry
dimensions: axisymmetric
length_unit: mm
regions:
  air:
    fluid: {density: 1.18, viscosity: 1.85e-5, conductivity: 0.0262, heat_capacity: 1006}
    shape: {type: polygon, points: [[0, 0], [4000, 0], [4000, 40], [2400, 40], [0, 40]]}
boundaries:
  inlet: {at: x_min, type: inlet, reynolds: 50000, profile: developed, temperature: 300 K}
  outlet: {at: x_max, type: outlet}
  entry: {at: {near: [1200, 40]}, type: wall, heat_flux: 1 kW/m2}
  far: {at: {near: [3200, 40]}, type: wall, heat_flux: 1 kW/m2}
answers:
  nu: {type: nusselt, boundary: far}
  exit: {type: mean, field: temperature, boundary: outlet}
