title: Rivals
limits: {time: 1s, memory: 256MiB}
constants: {MAX_N: 1000, MAX_M: 5000}

# Many answers are right, so a program judges each output.
checker: {program: check.py, protocol: testlib}

input:
  - N: int(1, MAX_N)
    M: int(0, min(MAX_M, N * (N - 1) // 2))
  - E: graph(N, M)

solutions:
  layers.py: WA
