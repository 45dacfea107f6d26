"""The files of a new problem: small, complete, and commented so that they teach the format."""

import json

_STATEMENT = r"""
Given $N$ integers, choose two of them so that their product is as large as possible.

## Input

A line with $N$, and then a line with $A_1, \ldots, A_N$.

## Output

The largest value of $A_i \times A_j$ with $i < j$.

## Constraints

{{constraints}}

## Scoring

{{scoring}}

## Samples

{{samples}}
"""

_PROBLEM = """\
limits: {time: 1s, memory: 256MiB}

# Each bound is stated once. Below, use its name; in cases.yaml, generators, checkers and the
# statement, write {{MAX_N}}.
constants:
  MAX_N: 10**5
  MAX_A: 10**9

# One item for each line of the input. Every case is checked against this, and random cases are
# drawn from it. There are also string, permutation, grid, tree, graph and repeat.
input:
  - N: int(2, MAX_N)
  - A: ints(N, -MAX_A, MAX_A)

# A group earns its points when all its cases are AC. A case is in each group whose `where` it
# satisfies, and otherwise in the last one.
groups:
  small: {points: 30, where: N <= 100}
  full:  {points: 70, includes: [small]}

checker: tokens    # or lines, or exact
# checker: {mode: tokens, tolerance: 1e-6}
# checker: {program: check.cpp, protocol: testlib}

# What the files in solutions/ must get. A file or a group that is not listed must be AC.
solutions:
  brute.py: {full: TLE}
  wrong.py: WA
"""

_CASES = """\
# `input` and `output` are text, exactly as typed.
- name: sample-1
  sample: true
  input: |
    4
    3 -1 5 2
  output: 15

# With no `output`, every solution that must be AC on the case runs, and they have to agree.
- name: two-negatives
  input: |
    4
    -9 -8 1 2

# Drawn from `input` in problem.yaml. The same seed gives the same cases.
- random: {count: 5, seed: 1, where: N <= 100}

# Printed by a program in this folder.
- name: largest
  generate: gen.py {{MAX_N}} 1

# A case can also be a pair of files, NAME.in and NAME.ans, in testcases/<this problem's id>/.
"""

_GENERATOR = '''\
"""Usage: gen.py N SEED"""

import random
import sys

n, seed = map(int, sys.argv[1:])
random.seed(seed)
print(n)
print(*(random.randint(-{{MAX_A}}, {{MAX_A}}) for _ in range(n)))
'''

_BRUTE = '''\
"""Every pair, in O(N^2): plainly right, so it checks the fast solution on the small cases."""

from itertools import combinations

input()
print(max(x * y for x, y in combinations(map(int, input().split()), 2)))
'''

_FAST = '''\
"""The two largest or the two smallest, in O(N log N)."""

input()
a = sorted(map(int, input().split()))
print(max(a[0] * a[1], a[-2] * a[-1]))
'''

_WRONG = '''\
"""Forgets that two negative numbers have a positive product. The cases must catch it."""

input()
a = sorted(map(int, input().split()))
print(a[-2] * a[-1])
'''


def starter_files(title: str) -> dict[str, str]:
    """The text of each file of a new problem, by its path in the problem's folder."""
    heading = "# Every key is optional.\ntitle: " + json.dumps(title, ensure_ascii=False)
    return {
        "statement.md": f"# {title}\n{_STATEMENT}",
        "problem.yaml": f"{heading}\n{_PROBLEM}",
        "cases.yaml": _CASES,
        "gen.py": _GENERATOR,
        "solutions/brute.py": _BRUTE,
        "solutions/fast.py": _FAST,
        "solutions/wrong.py": _WRONG,
    }
