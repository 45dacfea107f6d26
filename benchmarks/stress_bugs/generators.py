"""For each input format of the planted bugs, a generator such as a contestant would write."""

OPENING = "import random, sys\nrandom.seed(int(sys.argv[1]))\n"
GENERATORS = {
    "array": """
n = random.randint(1, 50)
print(n)
print(*[random.randint(-10**9, 10**9) for _ in range(n)])
""",
    "pair": """
print(random.randint(1, 10**18), random.randint(1, 10**18))
""",
    "letters": """
n = random.randint(1, 50)
print("".join(random.choice("abcdefghijklmnopqrstuvwxyz") for _ in range(n)))
""",
    "brackets": """
print("".join(random.choices("()", k=random.randint(1, 50))))
""",
    "tree": """
n = random.randint(1, 50)
label = list(range(1, n + 1))
random.shuffle(label)
edges = [(label[random.randrange(v)], label[v]) for v in range(1, n)]
random.shuffle(edges)
print(n)
for u, v in edges:
    print(u, v)
""",
    "parents": """
n = random.randint(1, 50)
print(n)
print(*[random.randint(1, v - 1) for v in range(2, n + 1)])
""",
    "graph": """
n = random.randint(1, 50)
pairs = [(u, v) for u in range(1, n + 1) for v in range(u + 1, n + 1)]
m = random.randint(0, min(len(pairs), 50))
print(n, m)
for u, v in random.sample(pairs, m):
    print(u, v)
""",
    "roads": """
n = random.randint(1, 50)
m = random.randint(0, min(n * (n - 1), 50))
edges = {}
while len(edges) < m:
    u, v = random.randint(1, n), random.randint(1, n)
    if u != v:
        edges[u, v] = random.randint(1, 10**9)
print(n, m)
for (u, v), w in edges.items():
    print(u, v, w)
""",
    "queries": """
n, q = random.randint(1, 50), random.randint(1, 50)
print(n, q)
print(*[random.randint(0, 10**9) for _ in range(n)])
for _ in range(q):
    if random.random() < 0.5:
        print(1, random.randint(1, n), random.randint(0, 10**9))
    else:
        l = random.randint(1, n)
        print(2, l, random.randint(l, n))
""",
}
