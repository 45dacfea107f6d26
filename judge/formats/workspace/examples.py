"""Starting a workspace from the bundled examples."""

import os
from pathlib import Path

from judge import data, writing
from judge.formats.workspace.find import FOLDERS, MARKER, examples_root


def copy_examples(target: Path) -> tuple[list[str], list[str]]:
    """Copy the bundled examples, and return the names added and those already there.

    An example is copied whole or not at all.
    """
    source = examples_root()
    added: list[str] = []
    kept: list[str] = []
    examples = sorted(path.name for path in (source / "problems").iterdir() if path.is_dir())
    parts = {MARKER: [Path(MARKER)]} | {
        name: [Path(folder, name) for folder in FOLDERS]
        for name in examples
        if name != "__pycache__"
    }
    with writing.locked(target):
        for name, paths in parts.items():
            if any(os.path.lexists(target / path) for path in paths):
                kept.append(name)
                continue
            with writing.adding(target) as staged:
                for file in (file for path in paths for file in _files(source / path)):
                    # Content only: an installed package may be read-only.
                    data.write(file, staged / file.relative_to(source))
            added.append(name)
    return added, kept


def _files(path: Path) -> list[Path]:
    found = (path, *path.rglob("*"))
    return [file for file in found if file.is_file() and "__pycache__" not in file.parts]
