title: Nitrogen through a converging nozzle, below choking
dimensions: axisymmetric
length_unit: in
regions:
  gas:
    fluid: {name: nitrogen, viscosity: 0}
    shape:
      type: polygon
      points: [[0, 0], [8, 0], [8, 0.5], [5, 0.5], [2, 1], [0, 1]]
      fillets: {3: 8, 4: 8}
boundaries:
  supply: {at: x_min, type: inlet, total_pressure: 20 psig, total_temperature: 150 degF}
  exit: {at: x_max, type: outlet, pressure: 10 psig}
answers:
  mass: {type: mass_flow_rate, through: exit}
  mach: {type: mean, field: mach, boundary: exit}
  density: {type: probe, field: density, at: [7.5, 0.2]}
accuracy: 2%
