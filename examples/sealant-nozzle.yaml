title: A shear-thinning sealant in a tapered nozzle
dimensions: axisymmetric
length_unit: mm
regions:
  sealant:
    fluid:
      density: 1200 kg/m3
      rheology: {type: power_law, consistency: 40, index: 0.6}
    shape: {type: polygon, points: [[0, 0], [30, 0], [30, 1.5], [24, 1.5], [6, 4], [0, 4]]}
boundaries:
  cartridge: {at: x_min, type: inlet, flow_rate: 30 mL/min, profile: developed}
  tip: {at: x_max, type: outlet}
answers:
  push: {type: pressure_drop, from: cartridge, to: tip}
