title: A cup that turns clockwise round a fixed bob, off the origin
dimensions: 2d
length_unit: cm
regions:
  gap:
    fluid: {density: 950, viscosity: 0.5}
    shape: {type: circle, name: cup, centre: [10, -4], diameter: 14}
    minus:
      - {type: circle, name: bob, centre: [10, -4], diameter: 6}
boundaries:
  driven: {at: cup, type: wall, rotation: {speed: -2 rad/s, origin: [10, -4]}}
answers:
  torque: {type: torque, boundary: bob}
  swirl: {type: probe, field: velocity_y, at: [15, -4]}
