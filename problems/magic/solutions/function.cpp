// Only the function: include/cpp/magic.h reads the grid and prints the result. O(RC).
#include "magic.h"

using Grid = std::vector<std::vector<int>>;

// With 5 in the middle, a line through it adds up to 15 when its ends add up to 10.
static bool is_magic(const Grid& grid, int row, int column) {
    if (grid[row][column] != 5) return false;
    int seen = 0, top = 0, left = 0;
    for (int down = -1; down <= 1; ++down)
        for (int right = -1; right <= 1; ++right) {
            int cell = grid[row + down][column + right];
            if (cell + grid[row - down][column - right] != 10) return false;
            seen |= 1 << cell;
            if (down == -1) top += cell;
            if (right == -1) left += cell;
        }
    return seen == 0b1111111110 && top == 15 && left == 15;
}

int count_magic(const Grid& grid) {
    int rows = grid.size(), columns = grid[0].size(), found = 0;
    for (int row = 1; row + 1 < rows; ++row)
        for (int column = 1; column + 1 < columns; ++column) found += is_magic(grid, row, column);
    return found;
}
