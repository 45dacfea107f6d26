title: Rivals
limits: {time: 1s, memory: 256MiB}

# Many answers are right, so a program judges each output.
checker: {program: check.py, protocol: testlib}

input:
  - N: int(1, 1000)
    M: int(0, min(5000, N * (N - 1) // 2))
  - E: graph(N, M)

solutions:
  layers.py: WA
