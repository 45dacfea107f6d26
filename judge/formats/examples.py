"""Starting a workspace from the bundled examples."""

import os
from pathlib import Path

from judge import data
from judge.formats.workspace import FOLDERS, MARKER, examples_root


def copy_examples(target: Path) -> tuple[list[str], list[str]]:
    """What was added, and what was there already. An example is copied whole or not at all."""
    source = examples_root()
    added: list[str] = []
    kept: list[str] = []
    examples = sorted(path.name for path in (source / "problems").iterdir() if path.is_dir())
    parts = {MARKER: [Path(MARKER)]} | {
        name: [Path(folder, name) for folder in FOLDERS]
        for name in examples
        if name != "__pycache__"
    }
    for name, paths in parts.items():
        if any(os.path.lexists(target / path) for path in paths):
            kept.append(name)
            continue
        for path in paths:
            # Content only: an installed package may be read-only.
            for file in (source / path, *(source / path).rglob("*")):
                if file.is_file() and "__pycache__" not in file.parts:
                    data.write(file, target / file.relative_to(source))
        added.append(name)
    return added, kept
