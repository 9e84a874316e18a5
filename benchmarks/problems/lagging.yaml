title: A steel pipe in mineral wool, in cross-section
dimensions: 2d
length_unit: mm
regions:
  pipe:
    solid: {conductivity: 45}
    shape: {type: circle, centre: [0, 0], diameter: 60}
    minus: [{type: circle, name: bore, centre: [0, 0], diameter: 50}]
  wool:
    solid: {conductivity: 0.04}
    shape: {type: circle, name: jacket, centre: [0, 0], diameter: 140}
    minus: [{type: circle, centre: [0, 0], diameter: 60}]
boundaries:
  inside: {at: bore, type: wall, convection: {coefficient: 500, temperature: 180 degC}}
  room: {at: jacket, type: wall, convection: {coefficient: 8, temperature: 15 degC}}
answers:
  loss: {type: heat_flow, boundary: inside}
  touch: {type: mean, field: temperature, boundary: room}
accuracy: 1%
