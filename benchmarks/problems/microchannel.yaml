title: A microchannel along z, driven by pressure
dimensions: 3d
length_unit: um
regions:
  water:
    fluid: {density: 1000, viscosity: 1e-3}
    shape: {type: box, from: [0, 0, 0], to: [200, 100, 3000]}
boundaries:
  well: {at: z_min, type: inlet, pressure: 5 mbar}
  waste: {at: z_max, type: outlet}
answers:
  flow: {type: flow_rate, through: waste}
