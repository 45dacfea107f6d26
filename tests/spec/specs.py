"""Specs that between them use every part of the language."""

import yaml

from judge.spec import parse_spec


def spec_of(text):
    return parse_spec(yaml.load(text, yaml.BaseLoader))


SPECS = {
    "pair": "- M: int(1, 10**6)\n  N: int(1, 10**6)",
    "everything": """
- N: int(1, 40)
  Q: int(1, 1e2)
- A: ints(N, -10**9, 10**9)
- S: string(1, N, "OX")
- P: permutation(N)
- G: grid(N, Q, 0, 15)
- T: tree(N)
- E: graph(N, Q, connected=True)
- repeat: Q
  lines:
    - L: int(1, N)
      R: int(L, N)
""",
    "arrays": """
- N: int(0, 300)
- A: ints(N, -100, 100, distinct=True, sorted=True)
- B: ints(N + 1, 0, 10**18, lines=True)
- P: permutation(N, base=0)
- K: int(0, 5)
  C: ints(K, 1, 3)
  last: word("end", "stop")
""",
    "decimals": """
- N: int(1, 50)
  X: decimal(-0.5, 1e7, places=3)
- Y: decimals(N, X, X + 1, 4, sorted=True)
- Z: grid(2, N, 0, 1, places=2)
""",
    "text": """
- R: int(1, 30)
  C: int(1, 30)
- G: chars(R, C, ".#")
- S: string(R, R, "a-z0-9")
- E: string(0, 3, "é-ëx")
- W: strings(C, 1, 4, "ab", distinct=True)
- L: string(1, 9, "a ")
""",
    "graphs": """
- N: int(1, 30)
  M: int(0, 200)
- D: dag(N, M, weights=(-5, 5), base=0)
- E: graph(N, M, directed=True, loops=True, connected=True)
- U: graph(N, M, multi=True, ordered=True)
- K: int(0, 30)
- F: graph(N, K, acyclic=True)
""",
    "trees": """
- N: int(2, 500)
  root: int(1, N)
- P: parents(N)
- T: tree(N, weights=(1, 10**9))
- V: ints(N, 0, 9)
- Q: int(1, 100)
- repeat: Q
  lines:
    - u: int(1, N)
      v: int(1, N)
      require: u != v
""",
    "queries": """
- N: int(1, 200)
  Q: int(1, 200)
- A: ints(N, 1, 10**9)
- repeat: Q
  lines:
    - one_of:
        - t: 1
          i: int(1, N)
          x: int(1, 10**9)
        - t: 2
          l: int(1, N - 1)
          r: int(l + 1, N)
        - - t: word("set")
            k: int(1, N)
          - B: ints(k, 1, N, distinct=True)
""",
    "commands": """
- N: int(1, 100)
  Q: int(1, 400)
- repeat: Q
  lines:
    - one_of:
        - op: word("add", "set")
          i: int(0, N - 1)
          x: int(-9, 9)
        - op: word("ask")
          i: int(0, N - 2)
          j: int(i + 1, N - 1)
""",
    "tests": """
- T: int(1, 100)
- repeat: T
  lines:
    - N: int(1, 1000)
    - A: ints(N, -5, 5)
    - S: string(1, 1000, "ab")
    - Q: int(0, 3)
    - repeat: Q
      lines:
        - i: int(0, N - 1)
- require: [sum(N) <= 1000, sum(len(S)) < 500]
""",
    "conditions": """
- N: int(1, 300)
  K: int(1, 10**9)
  require: N % 2 == 0 and N * K <= 10**6
- A: ints(N, 0, 1000)
  require: sum(A) == K
- C: int(max(A) + 1, 2000)
- repeat: N
  lines:
    - X: int(0, 40)
      Y: int(0, 40)
- require: distinct(X, Y) and X == sorted(X)
""",
    "tokens": """
- N: int(1, 40)
  first: token(word("C", "D"), word("", "#"), int(1, 10**9))
- W: words(N, "add", "del", "ask")
  require: count(W, "ask") >= 1
- D: tokens(N, word("+", "-"), "d", int(3, 10))
- T: tokens(N, int(0, 23, digits=2), ":", int(0, 59, digits=2), distinct=True, sorted=True)
- X: digits(1, 50, positive=True)
- B: brackets(2 * N, 2 * N, "()[]")
""",
    "promises": """
- N: int(2, 12)
  M: int(0, 40)
  s: int(1, N)
- T: tree(N, rooted=True, weights=[(1, 9), (-5, 5)])
- U: tree(N, rooted=True, ordered=True, base=0)
- P: parents(N, any_order=True)
- E: graph(N, M, directed=True, path=(s, N))
- D: dag(N, M, ordered=True, path=(1, N))
- C: grid(N, N, 1, 99, symmetric=True, diagonal=0)
- G: chars(N, N, ".#ST")
  require: count(G, "S") == 1 and count(G, "T") == 1
""",
    "rounds": """
- N: int(1, 12)
- M: let(N + 1)
- A: ints(M, 0, 9)
- B: ints(M, 0, 18)
  require: B == [2 * a for a in A]
- repeat: N
  index: i
  lines:
    - row: ints(i, 0, i)
- repeat: int(0, 30)
  until: 0 0
  lines:
    - x: int(0, 2)
      y: int(0, 2)
- repeat: int(1, 30)
  until: EOF
  lines:
    - S: string(0, 3, "ab")
""",
}
