title: Flow inward between two circles
dimensions: 2d
length_unit: mm
regions:
  water:
    fluid: {density: 1000, viscosity: 0.01}
    shape: {type: circle, name: rim, diameter: 100}
    minus:
      - {type: circle, name: hole, diameter: 40}
boundaries:
  in: {at: rim, type: inlet, speed: 0.1}
  out: {at: hole, type: outlet}
answers:
  loss: {type: pressure_drop, from: [45, 0], to: [0, 30]}
