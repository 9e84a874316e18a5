title: A ball that turns slowly within a hollow sphere
dimensions: axisymmetric
length_unit: mm
regions:
  honey:
    fluid: {density: 1400, viscosity: 10}
    shape: {type: circle, diameter: 40}
    minus:
      - {type: circle, name: ball, diameter: 20}
boundaries:
  spin: {at: ball, type: wall, rotation: {speed: 1}}
answers:
  torque: {type: torque, boundary: spin}
