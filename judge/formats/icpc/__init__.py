"""ICPC (Kattis) problem packages, legacy and 2025-09.

The layout on disk takes priority over the declared version.
"""
