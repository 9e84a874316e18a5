title: Oil in a slot with warm walls, far from its entry
dimensions: 2d
length_unit: mm
regions:
  oil:
    fluid: {density: 850, viscosity: 0.01, conductivity: 0.14, heat_capacity: 2000}
    shape: {type: polygon, points: [[0, 0], [2, 0], [2, 150], [2, 300], [0, 300], [0, 150]]}
boundaries:
  inlet: {at: y_min, type: inlet, speed: 2 cm/s, profile: developed, temperature: 20 degC}
  outlet: {at: y_max, type: outlet}
  entry: {at: [{near: [0, 75]}, {near: [2, 75]}], type: wall, temperature: 60 degC}
  far: {at: [{near: [0, 225]}, {near: [2, 225]}], type: wall, temperature: 60 degC}
answers:
  nu: {type: nusselt, boundary: far}
  loss: {type: pressure_drop, from: inlet, to: outlet}
accuracy: 2%
