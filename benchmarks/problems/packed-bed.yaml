title: Water through a bed of 3 mm beads
dimensions: 2d
length_unit: mm
regions:
  water:
    fluid: {density: 1000, viscosity: 1e-3}
    shape: {type: box, from: [0, 0], to: [60, 300]}
zones:
  beads: {type: porous, shape: {type: box, from: [0, 50], to: [60, 250]}, particle_diameter: 3, porosity: 0.4}
boundaries:
  in: {at: y_min, type: inlet, speed: 0.05}
  out: {at: y_max, type: outlet}
  sides: {at: [x_min, x_max], type: wall, slip: true}
physics: {turbulence: laminar}
answers:
  loss: {type: pressure_drop, from: in, to: out}
