title: Water runs along a trough after a gate is lifted
dimensions: 2d
length_unit: mm
regions:
  air:
    fluid: {name: air}
    shape: {type: box, from: [0, 0], to: [300, 100]}
zones:
  water: {type: fill, fluid: {name: water}, shape: {type: box, from: [0, 0], to: [100, 60]}}
boundaries:
  top: {at: y_max, type: opening}
physics: {gravity: [0, -9.81], time: {end: 0.12 s}}
answers:
  centre: {type: centroid, zone: water, along: [1, 0]}
