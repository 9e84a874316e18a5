title: Oil between a belt and a plate
dimensions: 2d
length_unit: mm
regions:
  oil:
    fluid: {density: 880, viscosity: 0.3}
    shape: {type: box, from: [0, 0], to: [10, 2]}
boundaries:
  belt: {at: y_max, type: wall, velocity: [1.5, 0]}
  ends: {at: [x_min, x_max], type: periodic}
answers:
  drag: {type: force, boundary: belt, direction: [1, 0]}
