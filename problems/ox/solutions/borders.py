"""Build the picture from the last letter to the first, keeping only its four sides. O(3^n).

A block is its top, bottom, left and right sides: arrays that give each cell's region, numbered
from 0, or BLACK.
"""

from array import array

PATTERNS = {
    "O": ("#.#", ".#.", "#.#"),
    "X": (".#.", "#.#", ".#."),
}
TOP, BOTTOM, LEFT, RIGHT = range(4)
BLACK = -1

Block = list[array]


class UnionFind:
    def __init__(self) -> None:
        self.parent: list[int] = []
        self.merges = 0

    def add(self, count: int) -> int:
        """Add that many sets, and return the number of the first."""
        first = len(self.parent)
        self.parent.extend(range(first, first + count))
        return first

    def find(self, item: int) -> int:
        while self.parent[item] != item:
            self.parent[item] = self.parent[self.parent[item]]
            item = self.parent[item]
        return item

    def join(self, side: array, facing: array) -> None:
        """Merge the regions that meet where two sides touch."""
        for a, b in set(zip(side, facing, strict=True)):
            if BLACK not in (a, b) and self.find(a) != self.find(b):
                self.parent[self.find(a)] = self.find(b)
                self.merges += 1


def lay_out(letter: str, block: Block, regions: int) -> tuple[Block, int]:
    """The letter's pattern with the block in place of black, and the regions in all of it."""
    sets = UnionFind()
    labels = 1 + max(map(max, block))
    total = 0

    def tile(cell: str) -> Block:
        nonlocal total
        if cell == ".":
            total += 1
            return [array("i", [sets.add(1)]) * len(block[TOP])] * 4
        total += regions
        first = sets.add(labels)
        return [array("i", (x if x == BLACK else first + x for x in side)) for side in block]

    tiles = [[tile(cell) for cell in row] for row in PATTERNS[letter]]
    for i in range(3):
        for j in range(2):
            sets.join(tiles[i][j][RIGHT], tiles[i][j + 1][LEFT])
            sets.join(tiles[j][i][BOTTOM], tiles[j + 1][i][TOP])

    sides = [
        tiles[0][0][TOP] + tiles[0][1][TOP] + tiles[0][2][TOP],
        tiles[2][0][BOTTOM] + tiles[2][1][BOTTOM] + tiles[2][2][BOTTOM],
        tiles[0][0][LEFT] + tiles[1][0][LEFT] + tiles[2][0][LEFT],
        tiles[0][2][RIGHT] + tiles[1][2][RIGHT] + tiles[2][2][RIGHT],
    ]
    # Regions that no longer reach a side are enclosed: they stay in the total and lose their label.
    numbers: dict[int, int] = {}
    renamed = {BLACK: BLACK}
    for label in set().union(*sides) - {BLACK}:
        renamed[label] = numbers.setdefault(sets.find(label), len(numbers))
    return [array("i", map(renamed.get, side)) for side in sides], total - sets.merges


def count_regions(letters: str) -> int:
    block = [array("i", [BLACK])] * 4
    regions = 0
    for letter in reversed(letters):
        block, regions = lay_out(letter, block, regions)
    return regions


if __name__ == "__main__":
    print(count_regions(input().strip()))
