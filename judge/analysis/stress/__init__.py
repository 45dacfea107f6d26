"""Searching for an input on which a program fails, and shrinking it.

A `build` of None stands for the references, tested against each other.
"""
