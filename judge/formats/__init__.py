"""Reading and writing the files of problems.

Nothing outside this package knows where a problem came from.
"""
