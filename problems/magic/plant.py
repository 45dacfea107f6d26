"""plant.py ROWS COLUMNS SEED: noise, planted with magic squares and with near misses.

Uniform noise alone would test nothing: one window in 8.6 billion is magic.
"""

import random
import sys

rows, columns, seed = map(int, sys.argv[1:])
rng = random.Random(seed)

squares = [[(4, 9, 2), (3, 5, 7), (8, 1, 6)]]
for _ in range(3):
    squares.append(list(zip(*reversed(squares[-1]), strict=True)))
squares += [square[::-1] for square in squares]

grid = [rng.choices(range(16), k=columns) for _ in range(rows)]
# Planted from the bottom right, where a loop that stops early does not look.
for top in range(rows - 3, -1, -3):
    for left in range(columns - 3, -1, -3):
        cells = [cell for row in rng.choice(squares) for cell in row]
        if rng.random() < 0.3:
            cells[rng.randrange(9)] = rng.randrange(16)
        elif rng.random() < 0.4:
            a, b = rng.sample(range(9), 2)
            cells[a], cells[b] = cells[b], cells[a]
        for i in range(3):
            grid[top + i][left : left + 3] = cells[3 * i : 3 * i + 3]

print(rows, columns)
for row in grid:
    print(" ".join(map(str, row)))
