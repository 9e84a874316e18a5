title: A laminar boundary layer on a plate
dimensions: 2d
regions:
  air:
    fluid: {density: 1.2, kinematic_viscosity: 1.5e-5}
    shape: {type: polygon, points: [[-0.1, 0], [0, 0], [0.5, 0], [0.5, 0.4], [-0.1, 0.4]]}
boundaries:
  in: {at: x_min, type: inlet, speed: 3}
  out: {at: [x_max, y_max], type: outlet}
  ahead: {at: {near: [-0.05, 0]}, type: symmetry}
  plate: {at: {near: [0.25, 0]}, type: wall}
answers:
  cf: {type: drag_coefficient, boundary: plate}
