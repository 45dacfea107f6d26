"""Round a centre of 5, the other eight cells always run 4 9 2 7 6 1 8 3, one way or the other."""

RING = (4, 9, 2, 7, 6, 1, 8, 3)
FROM_A_CORNER = [RING[start:] + RING[:start] for start in range(0, 8, 2)]
RINGS = {*FROM_A_CORNER, *(ring[:1] + ring[:0:-1] for ring in FROM_A_CORNER)}


def count_magic(grid: list[list[int]]) -> int:
    return sum(
        (up[i - 1], up[i], up[i + 1], row[i + 1], down[i + 1], down[i], down[i - 1], row[i - 1])
        in RINGS
        for up, row, down in zip(grid, grid[1:], grid[2:], strict=False)
        for i in range(1, len(row) - 1)
        if row[i] == 5
    )


if __name__ == "__main__":
    rows, _ = map(int, input().split())
    print(count_magic([list(map(int, input().split())) for _ in range(rows)]))
