"""The 3s run along diagonals, so the count depends only on the sides modulo 4. O(1)."""

# Grids so small that their ends interfere, as (short side, long side).
EXCEPTIONS = {(1, 1): 3, (1, 2): 6, (1, 3): 8, (1, 4): 8, (1, 5): 8, (2, 4): 16, (3, 3): 28}


def count_fillings(width: int, height: int) -> int:
    short, long = sorted((width, height))
    if (short, long) in EXCEPTIONS:
        return EXCEPTIONS[short, long]
    if short == 1:
        return [10, 9, 8, 9][long % 4]
    return [18, 20, 18, 16][(short + long) % 4]


if __name__ == "__main__":
    print(count_fillings(*map(int, input().split())))
