"""List the valid rows, stack them in every way, and test the columns. Exponential."""

from itertools import product


def is_valid(line: tuple[int, ...]) -> bool:
    return all(k not in line[i + 1 : i + 1 + k] for i, k in enumerate(line))


def count_fillings(width: int, height: int) -> int:
    rows = [row for row in product((1, 2, 3), repeat=width) if is_valid(row)]
    grids = product(rows, repeat=height)
    return sum(all(map(is_valid, zip(*grid, strict=True))) for grid in grids)


if __name__ == "__main__":
    print(count_fillings(*map(int, input().split())))
