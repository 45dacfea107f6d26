# An output here is one right answer among many. The checker does not compare with it.

- name: sample-1
  sample: true
  input: |
    3 3
    1 2
    2 3
    1 3
  output: ABA
- name: sample-2
  sample: true
  input: |
    5 2
    1 3
    5 4
  output: AABAB

- {name: alone, input: 1 0}
- name: one-pair
  input: |
    2 1
    2 1
- {name: clique-5, generate: cliques.py 1 5}
- {name: clique-100, generate: cliques.py 1 100}
- {name: many-cliques, generate: cliques.py 100 10}
- random: {count: 2, seed: 1, where: N <= 12 and M >= N}
- random: {count: 1, seed: 2, where: N == MAX_N and M == MAX_M}
