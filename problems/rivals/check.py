"""check.py INPUT OUTPUT ANSWER: judges a split, by the testlib protocol.

The exit code is the verdict, and standard error says why. A split is right or wrong by itself, so
the jury's answer is not read.
"""

from __future__ import annotations  # other judges run this on PyPy 3.9

import sys
from pathlib import Path

ACCEPTED, WRONG_ANSWER = 0, 1


def find_fault(players: int, pairs: list[tuple[int, int]], output: bytes) -> str | None:
    words = output.split(maxsplit=1)
    if len(words) != 1 or len(words[0]) != players or words[0].strip(b"AB"):
        return f"expected one string of {players} letters A or B"
    teams = words[0]
    separated = sum(teams[u - 1] != teams[v - 1] for u, v in pairs)
    if 2 * separated < len(pairs):
        return f"only {separated} of {len(pairs)} pairs of rivals are on opposite teams"
    return None


def main(input_path: str, output_path: str) -> int:
    players, _, *ends = map(int, Path(input_path).read_text().split())
    pairs = list(zip(ends[::2], ends[1::2], strict=True))
    fault = find_fault(players, pairs, Path(output_path).read_bytes())
    print(fault or "ok", file=sys.stderr)
    return WRONG_ANSWER if fault else ACCEPTED


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:3]))
