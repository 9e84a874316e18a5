title: A restrictor in an oil gallery
dimensions: axisymmetric
length_unit: mm
regions:
  oil:
    fluid: {density: 870 kg/m3, viscosity: 40 cP}
    shape: {type: box, from: [0, 0], to: [40, 4]}
    minus:
      - {type: box, name: restrictor, from: [10, 2], to: [16, 4]}
boundaries:
  pump: {at: x_min, type: inlet, flow_rate: 0.3 L/min, profile: developed}
  bearing: {at: x_max, type: outlet}
answers:
  loss: {type: pressure_drop, from: pump, to: bearing}
