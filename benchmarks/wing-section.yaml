title: A cambered wing section
dimensions: 2d
regions:
  air:
    fluid: {name: air, temperature: 15 degC}
    shape: {type: open}
    minus:
      - {type: airfoil, name: wing, naca: "2415", chord: 0.8 m}
boundaries:
  far: {at: outside, type: free_stream, speed: 60 m/s, angle: 6 deg}
answers:
  cl: {type: lift_coefficient, boundary: wing}
