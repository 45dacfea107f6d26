"""Problem -> results: prepare cases, compare, check, interact, score, schedule."""
