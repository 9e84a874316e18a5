title: A 25 W chip on a copper spreader
dimensions: axisymmetric
length_unit: mm
regions:
  chip:
    solid: {name: silicon}
    shape: {type: box, from: [0, 0], to: [1, 5]}
    heat: 25 W
  spreader:
    solid: {name: copper}
    shape: {type: box, from: [1, 0], to: [4, 20]}
boundaries:
  cooled: {at: spreader.x_max, type: wall, convection: {coefficient: 800, temperature: 30 degC}}
answers:
  hottest: {type: maximum, field: temperature, region: chip}
accuracy: 1%
