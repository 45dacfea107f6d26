"""The command line: reads arguments, wires the parts, prints, chooses the exit code."""
