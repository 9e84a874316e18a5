title: Oil that falls through an upright slot against a back pressure
dimensions: 2d
length_unit: mm
regions:
  oil:
    fluid: {density: 900, viscosity: 0.1}
    shape: {type: box, from: [0, 0], to: [4, 200]}
boundaries:
  top: {at: y_max, type: inlet, pressure: 0}
  bottom: {at: y_min, type: outlet, pressure: 500 Pa}
physics: {gravity: [0, -9.81]}
answers:
  flow: {type: flow_rate, through: bottom}
  middle: {type: probe, field: pressure, at: [2, 50]}
