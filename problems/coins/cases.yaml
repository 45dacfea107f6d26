# The interactor decides each verdict, so no case needs an output.

- {name: sample-1, sample: true, input: 9 6}
- {name: one-coin, input: 1 1}
- {name: two-coins, input: 2 2}
- {name: small-first, input: 64 1}
- {name: small-last, input: 64 64}

- {name: largest-first, input: 729 1}
- {name: largest-middle, input: 729 365}
- {name: largest-last, input: 729 729}
- {name: uneven-thirds, input: 728 728}
- random: {count: 2, seed: 1, where: N > 243}
