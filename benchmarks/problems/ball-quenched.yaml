title: A steel ball, a minute after it is dropped into oil
dimensions: axisymmetric
length_unit: mm
regions:
  ball:
    solid: {conductivity: 20, density: 7900, heat_capacity: 500, temperature: 800 K}
    shape: {type: circle, name: skin, centre: [0, 0], diameter: 50}
boundaries:
  oil: {at: skin, type: wall, convection: {coefficient: 800, temperature: 330 K}}
physics: {time: {end: 1 min}}
answers:
  core: {type: maximum, field: temperature}
accuracy: 1%
