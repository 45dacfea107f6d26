# What the files in this folder must get. A file that is not listed, like shrink.cpp, must be AC.

# By group: it must still pass `small`, which is not listed.
no_strips.c: {medium: WA, full: WA}
