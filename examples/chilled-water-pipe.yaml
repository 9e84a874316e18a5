title: Ten metres of chilled-water pipe
dimensions: axisymmetric
length_unit: mm
regions:
  water:
    fluid: {name: water, temperature: 7 degC}
    shape: {type: box, from: [0, 0], to: [10 m, 20]}  # y is the radius, so the bore is 40 mm
boundaries:
  supply: {at: x_min, type: inlet, flow_rate: 150 L/min, profile: developed}
  return: {at: x_max, type: outlet}
answers:
  loss: {type: pressure_drop, from: supply, to: return}
