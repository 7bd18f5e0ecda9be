- notebook: toy
  grid:
    x: [1, 2]
