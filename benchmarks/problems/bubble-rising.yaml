title: A plane bubble that rises in a column
dimensions: 2d
regions:
  column:
    fluid: {density: 1000, viscosity: 10}
    shape: {type: box, from: [0, 0], to: [0.5, 2]}
zones:
  bubble:
    type: fill
    fluid: {density: 100, viscosity: 1}
    surface_tension: 24.5
    shape: {type: circle, centre: [0.5, 0.5], diameter: 0.5}
boundaries:
  side: {at: x_min, type: wall, slip: true}
  middle: {at: x_max, type: symmetry}
physics: {gravity: [0, -0.98], time: {end: 3 s}}
answers:
  height: {type: centroid, zone: bubble, along: [0, 1]}
