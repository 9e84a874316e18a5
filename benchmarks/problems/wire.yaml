title: A wire at Re 20, in a stream at an angle
dimensions: 2d
regions:
  air:
    fluid: {name: air, temperature: 25 degC}
    shape: {type: open}
    minus:
      - {type: circle, name: wire, centre: [1 mm, 2 mm], diameter: 0.2 mm}
boundaries:
  far: {at: outside, type: free_stream, reynolds: 20, angle: 130 deg}
answers:
  cd: {type: drag_coefficient, boundary: wire}
