/* Wrong: the right recurrence in 32 bits, which are enough for only 14 letters. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    char letters[32];
    if (scanf("%31s", letters) != 1) return 1;
    uint32_t regions = 0, black = 1, black_per_side = 1;
    for (const char *letter = letters; *letter; ++letter) {
        if (*letter == 'O') {
            regions += 4 * black_per_side;
            black *= 5;
            black_per_side *= 2;
        } else {
            regions = black + (letter > letters) + 4 * (letter == strchr(letters, 'X'));
            black *= 4;
        }
    }
    printf("%" PRIu32 "\n", regions);
    return 0;
}
