"""Fill one cell at a time and turn back at the first clash. About O(MN): few branches live."""


def count_fillings(width: int, height: int) -> int:
    size = width * height
    fillings = 0
    cells: list[int] = []  # in reading order
    choices = [(0, 1), (0, 2), (0, 3)]  # (position, number); recursion would go MN calls deep
    while choices:
        position, number = choices.pop()
        del cells[position:]
        cells.append(number)
        position += 1
        if position == size:
            fillings += 1
            continue
        row, column = divmod(position, width)
        for k in (1, 2, 3):
            if k in cells[position - (k if k < column else column) :]:
                continue
            if k in cells[position - (k if k < row else row) * width :: width]:
                continue
            choices.append((position, k))
    return fillings


if __name__ == "__main__":
    print(count_fillings(*map(int, input().split())))
