title: A grain in creeping flow
dimensions: axisymmetric
regions:
  water:
    fluid: {density: 1000, viscosity: 1e-3}
    shape: {type: open}
    minus:
      - {type: circle, name: grain, diameter: 50 um}
boundaries:
  far: {at: outside, type: free_stream, speed: 1 mm/s, direction: [-1, 0]}
answers:
  drag: {type: force, boundary: grain}
