title: A cross-shaped stirrer in a pot of resin
dimensions: 2d
length_unit: mm
regions:
  resin:
    fluid: {density: 1100 kg/m3, viscosity: 5 Pa s}
    shape: {type: circle, diameter: 120}
    minus:
      - type: polygon
        name: stirrer
        points: [[30, -3], [30, 3], [3, 3], [3, 30], [-3, 30], [-3, 3],
                 [-30, 3], [-30, -3], [-3, -3], [-3, -30], [3, -30], [3, -3]]
zones:
  rotor: {type: rotating, shape: {type: circle, diameter: 90}, rotation: {speed: 60 rpm}}
answers:
  power: {type: power, boundary: stirrer}
