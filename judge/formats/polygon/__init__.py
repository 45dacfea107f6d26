"""Polygon packages, standard or full."""
