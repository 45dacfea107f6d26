"""Move any player who has most of their rivals beside them. At most M moves."""


def split(rivals: list[list[int]]) -> str:
    teams = [0] * len(rivals)
    unchecked = set(range(len(rivals)))
    while unchecked:
        player = unchecked.pop()
        beside = [other for other in rivals[player] if teams[other] == teams[player]]
        if 2 * len(beside) > len(rivals[player]):
            teams[player] = 1 - teams[player]
            unchecked.update(rivals[player])
    return "".join("AB"[team] for team in teams)


if __name__ == "__main__":
    players, pairs = map(int, input().split())
    rivals: list[list[int]] = [[] for _ in range(players)]
    for _ in range(pairs):
        u, v = (int(word) - 1 for word in input().split())
        rivals[u].append(v)
        rivals[v].append(u)
    print(split(rivals))
