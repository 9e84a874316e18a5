title: Turbulent flow from a pressure difference
dimensions: axisymmetric
regions:
  water:
    fluid: {density: 1000, viscosity: 1e-3}
    shape: {type: box, from: [0, 0], to: [8, 0.02]}
boundaries:
  in: {at: x_min, type: inlet, pressure: 1.15 bar}
  out: {at: x_max, type: outlet, pressure: 1 bar}
answers:
  flow: {type: flow_rate, through: out}
