"""Frozen types shared by every layer. No I/O."""
