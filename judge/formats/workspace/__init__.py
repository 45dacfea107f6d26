"""A workspace: finding it, its judge.yaml, and the files that commands add to it."""
