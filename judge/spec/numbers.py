"""Numbers with many divisors, few divisors, or a special form in binary."""

from functools import lru_cache
from math import isqrt

from judge.spec.operations import FUNCTIONS

KINDS = 7
_LARGEST_TESTED = 1 << 64
_COMPOSING = (2, 3, 2, 5, 7, 2, 3, 11, 13, 2, 17, 19, 23, 5, 3, 29, 31, 2, 7, 37, 41, 43)
"""Each product of the first few has about as many divisors as a number of its size can."""


def _prime_up_to(most: int) -> int:
    is_prime = FUNCTIONS["prime"][0]
    return next((n for n in range(min(most, _LARGEST_TESTED), 1, -1) if is_prime(n)), most)


@lru_cache(maxsize=256)
def special_up_to(kind: int, most: int) -> int:
    """A number of one of the KINDS, not far below `most`.

    They are a prime, its square, a product of two, a number with many divisors, a power of two,
    one less than that, and a Fibonacci number.
    """
    if most < 9:
        return most
    if kind == 0:
        return _prime_up_to(most)
    if kind < 3:
        root = _prime_up_to(isqrt(most))
        return root * (root if kind == 1 else _prime_up_to(root - 1))
    if kind == 3:
        number = 1
        for factor in _COMPOSING:
            number *= factor if number * factor <= most else 1
        return number
    if kind < 6:
        return (1 << most.bit_length() - 1) - (kind == 5)
    number, following = 1, 2
    while following <= min(most, _LARGEST_TESTED):
        number, following = following, number + following
    return number
