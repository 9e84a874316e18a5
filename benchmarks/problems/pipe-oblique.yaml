title: A pipe that lies along no axis
dimensions: 3d
length_unit: mm
regions:
  glycol:
    fluid: {density: 1100, viscosity: 0.02}
    shape: {type: cylinder, name: pipe, from: [5, 5, 5], to: [25, 45, 45], diameter: 8}
boundaries:
  in: {at: pipe.start, type: inlet, mass_flow_rate: 4 g/s, profile: developed}
  out: {at: pipe.end, type: outlet}
answers:
  loss: {type: pressure_drop, from: in, to: out}
