title: A manifold with a 20 mm header and three 10 mm branches
dimensions: 3d
length_unit: mm
regions:
  water:
    fluid: {name: water, temperature: 20 degC}
    shape: {type: cylinder, from: [0, 0, 0], to: [150, 0, 0], diameter: 20}
    plus:
      - {type: cylinder, name: a, from: [40, 0, 0], to: [40, 50, 0], diameter: 10}
      - {type: cylinder, name: b, from: [80, 0, 0], to: [80, 50, 0], diameter: 10}
      - {type: cylinder, name: c, from: [120, 0, 0], to: [120, 50, 0], diameter: 10}
boundaries:
  supply: {at: x_min, type: inlet, flow_rate: 10 L/min}
  first: {at: a.end, type: outlet}
  second: {at: b.end, type: outlet}
  third: {at: c.end, type: outlet}
answers:
  loss: {type: pressure_drop, from: supply, to: third}
  flow_first: {type: flow_rate, through: first}
  flow_second: {type: flow_rate, through: second}
  flow_third: {type: flow_rate, through: third}
