title: An aluminium plate, heated from above and cooled by a water channel
dimensions: 2d
length_unit: mm
regions:
  water:
    fluid: {name: water}
    shape: {type: box, from: [0, 0], to: [30, 2]}
  plate:
    solid: {name: aluminium}
    shape: {type: box, from: [0, 2], to: [30, 5]}
boundaries:
  supply: {at: water.x_min, type: inlet, speed: 3 cm/s, temperature: 18 degC}
  drain: {at: water.x_max, type: outlet}
  load: {at: plate.y_max, type: wall, heat_flux: 30 kW/m2}
answers:
  hottest: {type: maximum, field: temperature, region: plate}
  leaving: {type: mean, field: temperature, boundary: drain}
