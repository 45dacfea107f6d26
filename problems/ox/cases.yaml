# A case with no output is a diff: the references that can solve it must agree on the answer.
# Each larger group opens with a longest case, so a slow solution times out once and skips the rest.

- {name: sample-1, sample: true, input: X, output: 5}
- {name: sample-2, sample: true, input: OX, output: 10}
- {name: sample-3, sample: true, input: XOX, output: 21}

# Small: the first X at the start, in the middle, at the end and nowhere.
- {name: O, input: O, output: 4}
- {name: XX, input: XX, output: 5}
- {name: XO, input: XO, output: 9}
- {name: OOOOO, input: OOOOO, output: 124}
- {name: OOXOO, input: OOXOO}
- {name: XXXXX, input: XXXXX}

# Medium
- {name: OXOXOXOXO, input: OXOXOXOXO}
- {name: OOOOOOOOX, input: OOOOOOOOX, output: 390630}
- {name: XOOOOO, input: XOOOOO}
- random: {count: 2, seed: 1, where: len(S) > 5 and len(S) <= 8}

# Full
- {name: all-o, generate: repeat.py O 28, output: 1073741820}
- {name: all-x, generate: "repeat.py X {{MAX_LENGTH}}"}
- {name: alternating, generate: "repeat.py XO {{MAX_LENGTH}}"}
- {name: past-medium, generate: repeat.py OOX 10}
- random: {count: 2, seed: 2, where: len(S) >= 20}
