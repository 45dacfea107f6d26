// The count has period 4 in each side, so shrink the grid to at most 11 x 11 and search that.
#include <cstdio>

namespace {

constexpr int kLongestSide = 11;
int grid[kLongestSide][kLongestSide];

int shrink(int side) { return side <= kLongestSide ? side : 8 + side % 4; }

bool fits(int row, int column, int number) {
    for (int distance = 1; distance <= number; ++distance) {
        if (distance <= row && grid[row - distance][column] == number) return false;
        if (distance <= column && grid[row][column - distance] == number) return false;
    }
    return true;
}

int count_fillings(int width, int height, int position) {
    if (position == width * height) return 1;
    const int row = position / width, column = position % width;
    int fillings = 0;
    for (int number = 1; number <= 3; ++number) {
        if (!fits(row, column, number)) continue;
        grid[row][column] = number;
        fillings += count_fillings(width, height, position + 1);
    }
    return fillings;
}

}  // namespace

int main() {
    int width, height;
    if (std::scanf("%d %d", &width, &height) != 2) return 1;
    std::printf("%d\n", count_fillings(shrink(width), shrink(height), 0));
}
