# What the files in this folder must get. A file that is not listed, like last_x.cpp, must be AC.

# It overflows only on long strings, so it must still pass `small` and `medium`.
narrow.c: {full: WA}
