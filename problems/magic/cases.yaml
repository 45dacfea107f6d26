# A case with no output is a diff: the references that can solve it must agree on the answer.

- name: sample-1
  sample: true
  input: |
    3 4
    4 3 8 4
    9 5 1 9
    2 7 6 2
  output: 1
- name: sample-2
  sample: true
  input: |
    1 1
    8
  output: 0

- name: all-eight
  input: |
    9 9
    4 9 2 2 9 4 8 1 6
    3 5 7 7 5 3 3 5 7
    8 1 6 6 1 8 4 9 2
    6 1 8 4 3 8 8 3 4
    7 5 3 9 5 1 1 5 9
    2 9 4 2 7 6 6 7 2
    2 7 6 6 7 2 0 0 0
    9 5 1 1 5 9 0 0 0
    4 3 8 8 3 4 0 0 0
  output: 8
- name: overlapping
  input: |
    5 3
    4 9 2
    3 5 7
    8 1 6
    3 5 7
    4 9 2
  output: 2
- name: two-rows
  input: |
    2 3
    4 9 2
    3 5 7
  output: 0
- name: two-columns
  input: |
    3 2
    4 9
    3 5
    8 1
  output: 0

# Near misses: each breaks one part of the definition.
- name: repeated-numbers
  input: |
    3 6
    5 5 5 4 6 5
    5 5 5 6 5 4
    5 5 5 5 4 6
  output: 0
- name: zero-and-ten
  input: |
    3 3
    3 10 2
    4 5 6
    8 0 7
  output: 0
- name: seven-to-fifteen
  input: |
    3 3
    10 15 8
    9 11 13
    14 7 12
  output: 0
- name: wrong-sides
  input: |
    3 9
    4 9 2 4 7 8 1 6 3
    7 5 3 9 5 1 2 5 8
    8 1 6 2 3 6 7 4 9
  output: 0

- {name: planted-10x10, generate: plant.py 10 10 1}
- {name: planted-10x4, generate: plant.py 10 4 2}
- random: {count: 2, seed: 1, where: R <= 10 and C <= 10}

# The largest comes first, so a slow solution times out once and skips the rest.
- {name: largest, generate: "plant.py {{MAX_SIDE}} {{MAX_SIDE}} 3"}
- {name: widest, generate: "plant.py 3 {{MAX_SIDE}} 4"}
- {name: tallest, generate: "plant.py {{MAX_SIDE}} 3 5"}
- {name: past-small, generate: plant.py 11 11 6}
