/* Wrong: checks that the lines add up to 15, and forgets that the cells must be 1 to 9. */
#include <stdio.h>

static int grid[800][800];

/* The sum of a cell and its two neighbours along one direction. */
static int line(int row, int column, int down, int right) {
    return grid[row - down][column - right] + grid[row][column] + grid[row + down][column + right];
}

static int is_magic(int row, int column) {
    for (int offset = -1; offset <= 1; ++offset)
        if (line(row + offset, column, 0, 1) != 15 || line(row, column + offset, 1, 0) != 15)
            return 0;
    return line(row, column, 1, 1) == 15 && line(row, column, 1, -1) == 15;
}

int main(void) {
    int rows, columns, found = 0;
    if (scanf("%d %d", &rows, &columns) != 2) return 1;
    for (int row = 0; row < rows; ++row)
        for (int column = 0; column < columns; ++column)
            if (scanf("%d", &grid[row][column]) != 1) return 1;
    for (int row = 1; row + 1 < rows; ++row)
        for (int column = 1; column + 1 < columns; ++column) found += is_magic(row, column);
    printf("%d\n", found);
    return 0;
}
