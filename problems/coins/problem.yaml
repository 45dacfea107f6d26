title: The Heavy Coin
limits: {time: 1s, memory: 256MiB}
constants: {MAX_N: 729}

# Only the interactor reads a case. It tells the solution N and keeps H to itself.
interactor: {program: interactor.py, protocol: icpc}

input:
  - N: int(1, MAX_N)
    H: int(1, N)

groups:
  small: {points: 40, where: N <= 64}
  full:  {points: 60, includes: [small]}

solutions:
  halves.py: {full: WA}
  rounds_down.py: {full: WA}
