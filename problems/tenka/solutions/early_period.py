"""Wrong: assumes that everything beyond 4 × 4 follows the period. 1 × 5 does not."""

SEARCHED = [
    [3, 6, 8, 8],
    [6, 18, 20, 16],
    [8, 20, 28, 16],
    [8, 16, 16, 18],
]


def count_fillings(width: int, height: int) -> int:
    short, long = sorted((width, height))
    if long <= 4:
        return SEARCHED[short - 1][long - 1]
    if short == 1:
        return [10, 9, 8, 9][long % 4]
    return [18, 20, 18, 16][(short + long) % 4]


if __name__ == "__main__":
    print(count_fillings(*map(int, input().split())))
