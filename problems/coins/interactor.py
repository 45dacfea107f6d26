"""interactor.py INPUT ANSWER FEEDBACK_DIR: plays the balance, by the ICPC protocol.

Standard input is what the solution prints, and standard output is what it reads.
"""

import sys
from pathlib import Path

ACCEPTED, REJECTED = 42, 43
MOST_WEIGHINGS = 6
LONGEST_LINE = 200


class Rejected(Exception):
    """The solution is wrong, for the reason given."""


def read_request() -> tuple[bytes, list[int]]:
    line = sys.stdin.buffer.readline(LONGEST_LINE)
    if not line:
        raise Rejected("the output ended without an answer")
    kind, *numbers = line.split() or [b""]
    if (kind, len(numbers)) in ((b"?", 3), (b"!", 1)) and b"".join(numbers).isdigit():
        return kind, [int(number) for number in numbers]
    raise Rejected(f"expected '? a b k' or '! h', got {line.decode(errors='replace')!a}")


def weigh(coins: int, heavy: int, a: int, b: int, k: int) -> str:
    if k < 1 or min(a, b) < 1 or max(a, b) + k - 1 > coins:
        raise Rejected(f"'? {a} {b} {k}' needs k >= 1 and coins from 1 to {coins}")
    if abs(a - b) < k:
        raise Rejected(f"'? {a} {b} {k}' puts coin {max(a, b)} on both pans")
    if a <= heavy < a + k:
        return "left"
    return "right" if b <= heavy < b + k else "equal"


def play(coins: int, heavy: int) -> None:
    print(coins, flush=True)
    weighings = 0
    kind, numbers = read_request()
    while kind == b"?":
        weighings += 1
        if weighings > MOST_WEIGHINGS:
            raise Rejected(f"more than {MOST_WEIGHINGS} weighings")
        print(weigh(coins, heavy, *numbers), flush=True)
        kind, numbers = read_request()
    if numbers != [heavy]:
        raise Rejected(f"the heavy coin is {heavy}, not {numbers[0]}")
    if any(line.strip() for line in iter(lambda: sys.stdin.buffer.readline(LONGEST_LINE), b"")):
        raise Rejected("there is more output after the answer")


def main(input_path: str, _answer_path: str, feedback_dir: str) -> int:
    try:
        play(*map(int, Path(input_path).read_text().split()))
    except Rejected as reason:
        Path(feedback_dir, "judgemessage.txt").write_text(f"{reason}\n")
        return REJECTED
    return ACCEPTED


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:4]))
