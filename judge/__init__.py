"""A judge for competitive-programming problems."""

__version__ = "0.1.0"
