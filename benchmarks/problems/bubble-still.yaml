title: The pressure in a still bubble
dimensions: axisymmetric
length_unit: mm
regions:
  oil:
    fluid: {density: 900, viscosity: 0.1}
    shape: {type: box, from: [-4, 0], to: [4, 4]}
zones:
  bubble:
    type: fill
    fluid: {density: 1.2, viscosity: 1.8e-5}
    surface_tension: 30 mN/m
    shape: {type: circle, centre: [0, 0], diameter: 4}
physics: {time: {end: 50 ms}}
answers:
  jump: {type: pressure_drop, from: [0, 0.5], to: [3.5, 3.5]}
