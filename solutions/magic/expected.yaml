# What the files in this folder must get. A file that is not listed, like ring.py, must be AC.

# For the whole problem: at least one case is WA, and all the others are AC.
sums_only.c: WA
