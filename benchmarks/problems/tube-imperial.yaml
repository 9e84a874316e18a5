title: Hydraulic oil in half-inch tube, flowing toward -x
dimensions: axisymmetric
length_unit: inch
regions:
  oil:
    fluid: {density: 55 lb/ft3, viscosity: 80 cP}
    shape: {type: box, from: [0, 0], to: [2 ft, 0.25]}
boundaries:
  pump: {at: x_max, type: inlet, flow_rate: 0.5 gpm, profile: developed}
  tank: {at: x_min, type: outlet}
answers:
  loss: {type: pressure_drop, from: pump, to: tank}
  centre: {type: probe, field: velocity_x, at: [12, 0]}
  carried: {type: mean, field: speed, boundary: tank}
