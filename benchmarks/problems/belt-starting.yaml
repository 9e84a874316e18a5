title: The same flow, a moment after the belt starts
dimensions: 2d
length_unit: mm
regions:
  oil:
    fluid: {kinematic_viscosity: 100 cSt}
    shape: {type: box, from: [0, 0], to: [10, 10]}
boundaries:
  belt: {at: y_max, type: wall, velocity: [0.1, 0]}
  ends: {at: [x_min, x_max], type: periodic}
physics: {time: {end: 50 ms}}
answers:
  speed: {type: probe, field: velocity_x, at: [5, 7.5]}
