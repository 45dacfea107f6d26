"""Checking where reports may be written, and writing them."""

import os
from collections.abc import Mapping
from pathlib import Path

from judge.errors import InvalidInput, Place
from judge.formats.workspace.destinations import check_distinct, check_not_inputs, is_output
from judge.languages import LANGUAGES, language_of
from judge.writing import descriptor_of, is_writable, write_file

__all__ = ["check_distinct", "check_not_inputs", "check_targets", "descriptor_of", "write_file"]


def check_targets(targets: Mapping[str, Path]) -> None:
    """Checks the reports' paths, as far as that is possible before a problem is read."""
    check_distinct(targets)
    for path in targets.values():
        # A flag whose file was forgotten takes the next argument, which may be a source file.
        is_source = language_of(path.name, LANGUAGES) or path.suffix == ".yaml"
        if is_source and os.path.isfile(path) and not is_output(path):
            fix = "name the report's file right after its flag, as in --html report.html"
            raise InvalidInput("a report would overwrite this source file", fix, Place(path))
        if not is_writable(path):
            raise InvalidInput("a report cannot be written here", "name another file", Place(path))
