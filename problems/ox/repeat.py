"""repeat.py PATTERN LENGTH: the pattern over and over, cut to that length."""

import sys

pattern, length = sys.argv[1], int(sys.argv[2])
print((pattern * length)[:length])
