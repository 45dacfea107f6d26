"""Test the whole definition on every window. O(RC), with a large constant."""

LINES = [
    *([(row, column) for column in range(3)] for row in range(3)),
    *([(row, column) for row in range(3)] for column in range(3)),
    [(i, i) for i in range(3)],
    [(i, 2 - i) for i in range(3)],
]


def is_magic(grid: list[list[int]], top: int, left: int) -> bool:
    cells = [grid[top + row][left + column] for row in range(3) for column in range(3)]
    sums = [sum(grid[top + row][left + column] for row, column in line) for line in LINES]
    appearances = [cells.count(number) for number in range(1, 10)]
    return appearances == [1] * 9 and len(set(sums)) == 1


def count_magic(grid: list[list[int]]) -> int:
    tops, lefts = range(len(grid) - 2), range(len(grid[0]) - 2)
    return sum(is_magic(grid, top, left) for top in tops for left in lefts)


if __name__ == "__main__":
    rows, _ = map(int, input().split())
    print(count_magic([list(map(int, input().split())) for _ in range(rows)]))
