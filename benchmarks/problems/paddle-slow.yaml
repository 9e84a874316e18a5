title: A thin blade that turns slowly in a wide vessel of syrup
dimensions: 2d
length_unit: mm
regions:
  syrup:
    fluid: {density: 1400, viscosity: 20}
    shape: {type: circle, centre: [50, 0], diameter: 300}
    minus: [{type: box, name: paddle, from: [30, -0.1], to: [70, 0.1]}]
zones:
  rotor:
    type: rotating
    shape: {type: circle, centre: [50, 0], diameter: 100}
    rotation: {speed: -6 rpm, origin: [50, 0]}
answers:
  torque: {type: torque, boundary: paddle}
  power: {type: power, boundary: paddle}
