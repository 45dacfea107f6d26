"""cliques.py COUNT SIZE: circles in which all are rivals, where little over half can be had."""

import sys
from itertools import combinations

count, size = map(int, sys.argv[1:])
players = range(1, count * size + 1)
pairs = [pair for circle in range(count) for pair in combinations(players[circle::count], 2)]

print(len(players), len(pairs))
print("\n".join(f"{u} {v}" for u, v in pairs))
