/* Wrong: reads the period off the middle of the table, and misses that strips have their own. */
#include <stdio.h>

static const int searched[4][4] = {{3, 6, 8, 8}, {6, 18, 20, 16}, {8, 20, 28, 16}, {8, 16, 16, 18}};
static const int periodic[4] = {18, 20, 18, 16};

int main(void) {
    int width, height;
    if (scanf("%d %d", &width, &height) != 2) return 1;
    if (width <= 4 && height <= 4)
        printf("%d\n", searched[width - 1][height - 1]);
    else
        printf("%d\n", periodic[(width + height) % 4]);
    return 0;
}
