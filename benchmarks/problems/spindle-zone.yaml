title: A sphere that turns in a hollow sphere, in a rotating zone
dimensions: axisymmetric
length_unit: cm
regions:
  oil:
    fluid: {density: 950, viscosity: 5}
    shape: {type: circle, centre: [0, 0], diameter: 8}
    minus: [{type: circle, name: ball, centre: [0, 0], diameter: 4}]
zones:
  rotor: {type: rotating, shape: {type: circle, centre: [0, 0], diameter: 6}, rotation: {speed: 2 rad/s}}
answers:
  torque: {type: torque, boundary: ball}
  power: {type: power, boundary: ball}
accuracy: 2%
