title: A plane nozzle with a normal shock in its diverging part
dimensions: 2d
length_unit: mm
regions:
  gas:
    fluid: {ideal_gas: {gamma: 1.4, gas_constant: 287}, viscosity: 0}
    shape:
      type: polygon
      points: [[-100, 0], [200, 0], [200, 15], [0, 10], [-80, 20], [-100, 20]]
      fillets: {3: 200, 4: 100}
boundaries:
  supply: {at: x_min, type: inlet, total_pressure: 200 kPa, total_temperature: 400 K}
  exit: {at: x_max, type: outlet, pressure: 150 kPa}
  middle: {at: y_min, type: symmetry}
answers:
  mass: {type: mass_flow_rate, through: exit}
  mach: {type: mean, field: mach, boundary: exit}
accuracy: 2%
