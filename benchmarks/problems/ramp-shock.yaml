title: An oblique shock on a 15 degree ramp, in a stream along -x
dimensions: 2d
length_unit: cm
regions:
  gas:
    fluid: {ideal_gas: {gamma: 1.4, gas_constant: 287}, viscosity: 0}
    shape: {type: polygon, points: [[-20, 5.35898], [0, 0], [5, 0], [5, 18], [-20, 18]]}
boundaries:
  stream: {at: x_max, type: inlet, mach: 3, pressure: 20 kPa, temperature: 220 K}
  exit: {at: x_min, type: outlet}
  ramp: {at: {near: [-10, 2.7]}, type: wall}
answers:
  pressure: {type: probe, field: pressure, at: [-17, 6.5]}
  mach: {type: probe, field: mach, at: [-17, 7]}
  push: {type: force, boundary: ramp}
accuracy: 3%
