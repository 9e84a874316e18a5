title: A ball at Re 50, in 3D, in a stream along -z
dimensions: 3d
regions:
  oil:
    fluid: {density: 900, kinematic_viscosity: 2e-4}
    shape: {type: open}
    minus:
      - {type: sphere, name: ball, diameter: 2 cm}
boundaries:
  far: {at: outside, type: free_stream, speed: 0.5, direction: -z}
answers:
  cd: {type: drag_coefficient, boundary: ball}
