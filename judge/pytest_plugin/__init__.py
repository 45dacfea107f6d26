"""Grading as tests: `pytest problems` gives one test for each solution."""

from judge.pytest_plugin.hooks import *  # noqa: F403
