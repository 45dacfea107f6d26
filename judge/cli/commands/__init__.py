"""One module per command, each with a click `command`, imported only when it is used."""
