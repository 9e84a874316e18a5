title: A cylinder in a channel at Re 20
dimensions: 2d
regions:
  fluid:
    fluid: {density: 1, viscosity: 1e-3}
    shape: {type: box, from: [0, 0], to: [2.2, 0.41]}
    minus:
      - {type: circle, name: cylinder, centre: [0.2, 0.2], diameter: 0.1}
boundaries:
  in: {at: x_min, type: inlet, speed: 0.2, profile: developed}
  out: {at: x_max, type: outlet}
answers:
  cd: {type: drag_coefficient, boundary: cylinder}
  across: {type: pressure_drop, from: [0.15, 0.2], to: [0.25, 0.2]}
