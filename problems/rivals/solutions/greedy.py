"""Put each player on the team that holds fewer of their rivals so far. O(N + M)."""


def split(rivals: list[list[int]]) -> str:
    teams: list[str] = []
    for player, others in enumerate(rivals):
        placed = [teams[other] for other in others if other < player]
        teams.append(min("AB", key=placed.count))
    return "".join(teams)


if __name__ == "__main__":
    players, pairs = map(int, input().split())
    rivals: list[list[int]] = [[] for _ in range(players)]
    for _ in range(pairs):
        u, v = (int(word) - 1 for word in input().split())
        rivals[u].append(v)
        rivals[v].append(u)
    print(split(rivals))
