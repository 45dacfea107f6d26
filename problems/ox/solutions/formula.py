"""Follow what each letter does to the regions and to the black cells. O(n)."""


def count_regions(letters: str) -> int:
    regions, black, black_per_side = 0, 1, 1
    for position, letter in enumerate(letters):
        if letter == "O":
            regions += 4 * black_per_side  # notches that face the outside
            black *= 5
            black_per_side *= 2
        else:
            regions = black  # one enclosed in each black cell
            if position > 0:
                regions += 1  # all the old white, merged
            if position == letters.index("X"):
                regions += 4  # the corners of the square
            black *= 4
    return regions


if __name__ == "__main__":
    print(count_regions(input().strip()))
