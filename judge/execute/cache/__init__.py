"""The cache of builds and runs: its keys, and how entries are stored."""
