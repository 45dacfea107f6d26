"""Draw the board and flood-fill it with a queue. O(9^n)."""

from collections import deque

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
    # One flat list. A black cell after each row and a black row at the end fence it in; index -1
    # wraps round to that last row.
    board = draw(letters)
    stride = len(board) + 1
    unvisited = [cell == "." for cell in "#".join(board) + "#" * (stride + 1)]
    regions = 0
    for start, white in enumerate(unvisited):
        if not white:
            continue
        regions += 1
        unvisited[start] = False
        queue = deque([start])
        while queue:
            cell = queue.popleft()
            for neighbour in (cell - stride, cell - 1, cell + 1, cell + stride):
                if unvisited[neighbour]:
                    unvisited[neighbour] = False
                    queue.append(neighbour)
    return regions


if __name__ == "__main__":
    print(count_regions(input().strip()))
