"""The command line: reads arguments, wires the parts, prints, chooses the exit code."""

import gc

# Imports make many objects and no garbage, and collecting during them is a tenth of a run.
gc.set_threshold(100_000)
