title: A sheared film of oil on a plate that is heated from within
dimensions: 2d
length_unit: mm
regions:
  oil:
    fluid: {density: 880, viscosity: 0.05, conductivity: 0.15, heat_capacity: 1900}
    shape: {type: box, from: [0, 4], to: [10, 5]}
  plate:
    solid: {conductivity: 2}
    shape: {type: box, from: [0, 0], to: [10, 4]}
    heat_density: 1 MW/m3
boundaries:
  ends: {at: [oil.x_min, oil.x_max], type: periodic}
  belt: {at: y_max, type: wall, velocity: [0.1, 0], temperature: 300 K}
answers:
  peak: {type: maximum, field: temperature}
  pull: {type: force, boundary: belt}
accuracy: 1%
