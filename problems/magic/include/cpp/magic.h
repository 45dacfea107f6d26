// The grader. A solution that includes it defines count_magic, and has no main of its own.
#pragma once

#include <cstdio>
#include <vector>

int count_magic(const std::vector<std::vector<int>>& grid);

int main() {
    int rows, columns;
    if (std::scanf("%d %d", &rows, &columns) != 2) return 1;
    std::vector<std::vector<int>> grid(rows, std::vector<int>(columns));
    for (auto& row : grid)
        for (int& cell : row)
            if (std::scanf("%d", &cell) != 1) return 1;
    std::printf("%d\n", count_magic(grid));
}
