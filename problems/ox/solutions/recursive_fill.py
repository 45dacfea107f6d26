"""Wrong: the flood fill recurses once per cell of a region, far past Python's limit of 1000."""

PATTERNS = {
    "O": ("#.#", ".#.", "#.#"),
    "X": (".#.", "#.#", ".#."),
}


def draw(letters: str) -> list[str]:
    board = ["#"]
    for letter in letters:
        board = [
            "".join(stripe if cell == "#" else "..." for cell in row)
            for row in board
            for stripe in PATTERNS[letter]
        ]
    return board


def count_regions(letters: str) -> int:
    board = draw(letters)
    size = len(board)
    visited = set()

    def fill(row: int, column: int) -> bool:
        inside = 0 <= row < size and 0 <= column < size
        if not inside or board[row][column] == "#" or (row, column) in visited:
            return False
        visited.add((row, column))
        fill(row - 1, column)
        fill(row + 1, column)
        fill(row, column - 1)
        fill(row, column + 1)
        return True

    return sum(fill(row, column) for row in range(size) for column in range(size))


if __name__ == "__main__":
    print(count_regions(input().strip()))
