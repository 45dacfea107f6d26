"""Half on each pan: floor(log2 N) weighings, too many from 128 coins on."""

from collections.abc import Callable


def find_heavy(coins: int, weigh: Callable[[int, int, int], str]) -> int:
    first, suspects = 1, coins
    while suspects > 1:
        per_pan = suspects // 2
        outcome = weigh(first, first + per_pan, per_pan)
        if outcome == "left":
            suspects = per_pan
        elif outcome == "right":
            first, suspects = first + per_pan, per_pan
        else:
            first, suspects = first + 2 * per_pan, suspects - 2 * per_pan
    return first


def ask(left: int, right: int, count: int) -> str:
    print("?", left, right, count, flush=True)
    return input()


if __name__ == "__main__":
    print("!", find_heavy(int(input()), ask), flush=True)
