"""Builds programs and measures their runs. Nothing here knows of problems or verdicts."""
