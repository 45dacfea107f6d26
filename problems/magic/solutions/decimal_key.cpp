// Wrong: assumes that a cell is one decimal digit. 10 to 15 carry into the cell before.
#include <cstdio>

namespace {

constexpr int kLongestSide = 800;
int grid[kLongestSide][kLongestSide];

// The nine cells of each magic square, joined in reading order.
constexpr long long kSquares[] = {
    492357816, 294753618, 816357492, 618753294,
    438951276, 834159672, 276951438, 672159834,
};

bool is_magic(int top, int left) {
    long long key = 0;
    for (int row = top; row < top + 3; ++row)
        for (int column = left; column < left + 3; ++column) key = key * 10 + grid[row][column];
    for (long long square : kSquares)
        if (key == square) return true;
    return false;
}

}  // namespace

int main() {
    int rows, columns;
    if (std::scanf("%d %d", &rows, &columns) != 2) return 1;
    for (int row = 0; row < rows; ++row)
        for (int column = 0; column < columns; ++column)
            if (std::scanf("%d", &grid[row][column]) != 1) return 1;

    int found = 0;
    for (int top = 0; top + 3 <= rows; ++top)
        for (int left = 0; left + 3 <= columns; ++left) found += is_magic(top, left);
    std::printf("%d\n", found);
}
