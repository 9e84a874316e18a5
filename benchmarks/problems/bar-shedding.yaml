title: A square bar at Re 100
dimensions: 2d
length_unit: mm
regions:
  water:
    fluid: {density: 1000, viscosity: 1e-3}
    shape: {type: open}
    minus:
      - {type: box, name: bar, from: [0, 0], to: [5, 5]}
boundaries:
  far: {at: outside, type: free_stream, speed: 0.02}
answers:
  cd: {type: drag_coefficient, boundary: bar}
  st: {type: strouhal, boundary: bar}
