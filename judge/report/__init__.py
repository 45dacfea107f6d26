"""Results -> text. Nothing here prints or runs a program."""
