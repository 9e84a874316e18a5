title: A square cavity at Re 1000
dimensions: 2d
regions:
  fluid:
    fluid: {density: 1, viscosity: 1e-3}
    shape: {type: box, from: [0, 0], to: [1, 1]}
boundaries:
  lid: {at: y_max, type: wall, velocity: [1, 0]}
answers:
  back: {type: probe, field: velocity_x, at: [0.5, 0.1717]}
  up: {type: probe, field: velocity_y, at: [0.1578, 0.5]}
