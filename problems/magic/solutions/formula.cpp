// There are only eight magic squares, so look each window up. O(RC).
#include <cstdio>

namespace {

constexpr int kLongestSide = 800;
int grid[kLongestSide][kLongestSide];

// A cell is one hexadecimal digit, so a window is a number of nine digits.
constexpr long long kSquares[] = {
    0x492357816, 0x294753618, 0x816357492, 0x618753294,
    0x438951276, 0x834159672, 0x276951438, 0x672159834,
};

bool is_magic(int top, int left) {
    long long key = 0;
    for (int row = top; row < top + 3; ++row)
        for (int column = left; column < left + 3; ++column) key = key * 16 + grid[row][column];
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
