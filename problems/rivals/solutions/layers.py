"""Wrong: colours by breadth-first layers, as if the graph were bipartite."""

from collections import deque


def split(rivals: list[list[int]]) -> str:
    distance: dict[int, int] = {}
    for start in range(len(rivals)):
        if start in distance:
            continue
        distance[start] = 0
        queue = deque([start])
        while queue:
            player = queue.popleft()
            for other in rivals[player]:
                if other not in distance:
                    distance[other] = distance[player] + 1
                    queue.append(other)
    return "".join("AB"[distance[player] % 2] for player in range(len(rivals)))


if __name__ == "__main__":
    players, pairs = map(int, input().split())
    rivals: list[list[int]] = [[] for _ in range(players)]
    for _ in range(pairs):
        u, v = (int(word) - 1 for word in input().split())
        rivals[u].append(v)
        rivals[v].append(u)
    print(split(rivals))
