title: A tower of 10 x 10 x 20 m in a wind of 25 m/s
dimensions: 3d
regions:
  air:
    fluid: {name: air}
    shape: {type: open, ground: true}
    minus: [{type: box, name: tower, from: [0, 0, 0], to: [10, 10, 20]}]
boundaries:
  far: {at: outside, type: free_stream, speed: 25 m/s, wind: {height: 10, roughness: 0.1}}
answers:
  load: {type: force, boundary: tower}
