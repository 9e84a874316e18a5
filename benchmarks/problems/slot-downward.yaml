title: Syrup down a slot
dimensions: 2d
length_unit: cm
regions:
  syrup:
    fluid: {density: 1300, viscosity: 400 cP}
    shape: {type: box, from: [1, 0], to: [3, 25]}
boundaries:
  feed: {at: y_max, type: inlet, speed: 6 cm/s, profile: developed}
  drain: {at: y_min, type: outlet, pressure: 0.2 bar}
  left: {at: x_min, type: wall}
answers:
  loss: {type: pressure_drop, from: feed, to: drain}
  peak: {type: maximum, field: speed}
  shear: {type: force, boundary: left, direction: [0, -1]}
