title: A copper pin fin on a hot base
dimensions: axisymmetric
length_unit: mm
regions:
  pin:
    solid: {name: copper}
    shape: {type: box, from: [0, 0], to: [120, 2]}
boundaries:
  base: {at: x_min, type: wall, temperature: 90 degC}
  skin: {at: y_max, type: wall, convection: {coefficient: 60, temperature: 25 degC}}
answers:
  duty: {type: heat_flow, boundary: base}
  tip: {type: minimum, field: temperature}
accuracy: 1%
