"""Turns results into text. Nothing here prints or runs a program."""
