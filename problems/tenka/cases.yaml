# A case with no output is a diff: the references that can solve it must agree on the answer.
# Each group opens with its largest case, so a slow solution times out once and skips the rest.

- {name: sample-1, sample: true, input: 1 1, output: 3}
- {name: sample-2, sample: true, input: 3 1, output: 8}

# Small: every shape, in one orientation or the other.
- {name: 4x4, input: 4 4, output: 18}
- {name: 1x2, input: 1 2, output: 6}
- {name: 1x4, input: 1 4, output: 8}
- {name: 2x2, input: 2 2}
- {name: 2x3, input: 2 3}
- {name: 3x3, input: 3 3, output: 28}
- {name: 4x3, input: 4 3}

# Medium: the first strips that follow the period, and each remainder of M + N.
- {name: 100x100, input: 100 100, output: 18}
- {name: 6x1, input: 6 1}
- {name: 1x7, input: 1 7}
- {name: 100x1, input: 100 1}
- {name: 1x97, input: 1 97}
- {name: 2x5, input: 2 5}
- {name: 3x100, input: 3 100}
- {name: 5x5, input: 5 5}
- {name: 5x4, input: 5 4}
- random: {count: 2, seed: 1, where: M <= 30 and N <= 30 and M + N > 12}

# Full: each remainder again, at the limit.
- {name: largest, input: 1000000 1000000, output: 18}
- {name: largest-1-0, generate: largest.py 1 0, output: 20}
- {name: largest-3-3, generate: largest.py 3 3, output: 18}
- {name: largest-1-2, generate: largest.py 1 2, output: 16}
- {name: past-medium, input: 101 101}
- random: {count: 2, seed: 2, where: M > 1000 and N > 1000}
