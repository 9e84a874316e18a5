title: A shear-thickening slurry, driven by pressure
dimensions: axisymmetric
length_unit: mm
regions:
  slurry:
    fluid: {density: 1400, rheology: {type: power_law, consistency: 0.3, index: 1.4}}
    shape: {type: box, from: [0, 0], to: [100, 4]}
boundaries:
  in: {at: x_min, type: inlet, pressure: 6 kPa}
  out: {at: x_max, type: outlet}
answers:
  flow: {type: mass_flow_rate, through: in}
