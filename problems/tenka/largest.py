"""largest.py R S: the largest grid whose sides leave the remainders R and S modulo 4."""

import sys

LIMIT = int("{{MAX_SIDE}}")

print(*(LIMIT - (LIMIT - int(remainder)) % 4 for remainder in sys.argv[1:]))
