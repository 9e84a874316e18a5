title: A shaft in a sleeve, with swirl about the axis
dimensions: axisymmetric
length_unit: mm
regions:
  oil:
    fluid: {density: 900, viscosity: 0.8}
    shape: {type: box, from: [0, 20], to: [30, 26]}
boundaries:
  shaft: {at: y_min, type: wall, rotation: {speed: 10}}
  ends: {at: [x_min, x_max], type: symmetry}
answers:
  torque: {type: torque, boundary: shaft}
