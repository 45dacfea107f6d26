"""Build the picture from the last letter to the first, keeping only its four sides. O(3^n).

A block is its top, bottom, left and right sides: lists that give each cell's region, numbered from
0, or None where the cell is black.
"""

PATTERNS = {
    "O": ("#.#", ".#.", "#.#"),
    "X": (".#.", "#.#", ".#."),
}
TOP, BOTTOM, LEFT, RIGHT = range(4)

Block = list[list[int | None]]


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

    def join(self, side: list[int | None], facing: list[int | None]) -> None:
        """Merge the regions that meet where two sides touch."""
        for a, b in set(zip(side, facing, strict=True)):
            if a is not None and b is not None and self.find(a) != self.find(b):
                self.parent[self.find(a)] = self.find(b)
                self.merges += 1


def lay_out(letter: str, block: Block, regions: int) -> tuple[Block, int]:
    """The letter's pattern with the block in place of black, and the regions in all of it."""
    sets = UnionFind()
    labels = 1 + max((label for side in block for label in side if label is not None), default=-1)
    total = 0

    def tile(cell: str) -> Block:
        nonlocal total
        if cell == ".":
            total += 1
            return [[sets.add(1)] * len(block[TOP])] * 4
        total += regions
        first = sets.add(labels)
        return [[None if label is None else first + label for label in side] for side in block]

    tiles = [[tile(cell) for cell in row] for row in PATTERNS[letter]]
    for i in range(3):
        for j in range(2):
            sets.join(tiles[i][j][RIGHT], tiles[i][j + 1][LEFT])
            sets.join(tiles[j][i][BOTTOM], tiles[j + 1][i][TOP])

    sides = [
        [label for piece in tiles[0] for label in piece[TOP]],
        [label for piece in tiles[2] for label in piece[BOTTOM]],
        [label for row in tiles for label in row[0][LEFT]],
        [label for row in tiles for label in row[2][RIGHT]],
    ]
    # Regions that no longer reach a side are enclosed: they stay in the total and lose their label.
    numbers: dict[int, int] = {}
    renamed: dict[int | None, int | None] = {None: None}
    for label in set().union(*sides) - {None}:
        renamed[label] = numbers.setdefault(sets.find(label), len(numbers))
    return [[renamed[label] for label in side] for side in sides], total - sets.merges


def count_regions(letters: str) -> int:
    block: Block = [[None]] * 4
    regions = 0
    for letter in reversed(letters):
        block, regions = lay_out(letter, block, regions)
    return regions


if __name__ == "__main__":
    print(count_regions(input().strip()))
