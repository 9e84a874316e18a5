title: Oil divides between the two outlets of a drilled block
dimensions: 3d
regions:
  oil:
    fluid: {density: 870 kg/m3, viscosity: 60 cP}
    shape: {type: file, path: splitter.step, use: inside}
boundaries:
  supply: {at: opening_1, type: inlet, flow_rate: 0.5 L/min, profile: developed}
  main: {at: opening_3, type: outlet}
  branch: {at: opening_2, type: outlet}
answers:
  loss: {type: pressure_drop, from: supply, to: main}
  bleed: {type: flow_rate, through: branch}
