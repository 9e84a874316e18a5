title: A square of air that is heated from below, at Ra 1e4
dimensions: 2d
length_unit: mm
regions:
  air:
    fluid: {density: 1.2, kinematic_viscosity: 1.42e-5, conductivity: 0.024, heat_capacity: 1000, expansion: 3.3507e-3}
    shape: {type: box, from: [0, 0], to: [30, 30]}
boundaries:
  floor: {at: y_min, type: wall, temperature: 301.6 K}
  lid: {at: y_max, type: wall, temperature: 298.4 K}
physics: {gravity: [0, -9.81]}
answers:
  nu: {type: nusselt, boundary: floor}
accuracy: 2%
