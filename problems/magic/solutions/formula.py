"""There are only eight magic squares, so look each window up. O(RC)."""

SQUARES = {
    ((4, 9, 2), (3, 5, 7), (8, 1, 6)),
    ((2, 9, 4), (7, 5, 3), (6, 1, 8)),
    ((8, 1, 6), (3, 5, 7), (4, 9, 2)),
    ((6, 1, 8), (7, 5, 3), (2, 9, 4)),
    ((4, 3, 8), (9, 5, 1), (2, 7, 6)),
    ((8, 3, 4), (1, 5, 9), (6, 7, 2)),
    ((2, 7, 6), (9, 5, 1), (4, 3, 8)),
    ((6, 7, 2), (1, 5, 9), (8, 3, 4)),
}


def triples(items: list):
    """Every three consecutive items."""
    return zip(items, items[1:], items[2:], strict=False)


def count_magic(grid: list[list[int]]) -> int:
    found = 0
    for band in triples(grid):
        windows = zip(*map(triples, band), strict=True)
        found += sum(map(SQUARES.__contains__, windows))
    return found


if __name__ == "__main__":
    rows, _ = map(int, input().split())
    print(count_magic([list(map(int, input().split())) for _ in range(rows)]))
