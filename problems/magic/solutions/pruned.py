"""Drop a window at the first condition that it breaks; the centre must be 5. O(RC)."""

ONE_TO_NINE = set(range(1, 10))


def count_magic(grid: list[list[int]]) -> int:
    found = 0
    for above, row, below in zip(grid, grid[1:], grid[2:], strict=False):
        for centre in range(1, len(row) - 1):
            if row[centre] != 5 or row[centre - 1] == 5:
                continue
            a, b, c = above[centre - 1 : centre + 2]
            d, e, f = row[centre - 1 : centre + 2]
            g, h, i = below[centre - 1 : centre + 2]
            # With the lines through the centre right, one side settles the side opposite.
            if (
                a + i == b + h == c + g == d + f == 10
                and a + b + c == a + d + g == 15
                and {a, b, c, d, e, f, g, h, i} == ONE_TO_NINE
            ):
                found += 1
    return found


if __name__ == "__main__":
    rows, _ = map(int, input().split())
    print(count_magic([list(map(int, input().split())) for _ in range(rows)]))
