title: A backward-facing step at Re 800, with its inlet at the step
dimensions: 2d
regions:
  fluid:
    fluid: {density: 1, viscosity: 0.00125}
    shape: {type: polygon, points: [[0, -0.5], [30, -0.5], [30, 0.5], [0, 0.5], [0, 0]]}
boundaries:
  in: {at: {near: [0, 0.25]}, type: inlet, speed: 1, profile: developed}
  out: {at: x_max, type: outlet}
  floor: {at: y_min, type: wall}
answers:
  bubble: {type: reattachment, boundary: floor}
