// An X forgets the regions before it, so only the last X and the run of O after it matter.
#include <cstdio>
#include <string_view>

int main() {
    char line[32];
    if (std::scanf("%31s", line) != 1) return 1;
    const std::string_view letters = line;
    const auto last_x = letters.rfind('X');

    long long regions = 0;
    if (last_x != letters.npos) {
        regions = 1;
        for (char letter : letters.substr(0, last_x)) regions *= letter == 'O' ? 5 : 4;
        if (last_x > 0) regions += 1;
        if (last_x == letters.find('X')) regions += 4;
    }
    long long black_per_side = 1;
    for (std::size_t i = 0; i < letters.size(); ++i) {
        if (letters[i] != 'O') continue;
        if (last_x == letters.npos || i > last_x) regions += 4 * black_per_side;
        black_per_side *= 2;
    }
    std::printf("%lld\n", regions);
}
