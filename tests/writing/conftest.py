import os
import subprocess

import pytest

RIGHT = "read a b; echo $((a + b))\n"


@pytest.fixture
def root(workspace, tmp_path):
    """A workspace with the problem `p`, files to submit, and a class."""
    files = {
        "problems/p/statement.md": "# Sum\n",
        "problems/p/notes.txt": "Read by no command.\n",
        "problems/p/solutions/right.sh": RIGHT,
        "testcases/p/1.in": "1 2\n",
        "testcases/p/1.ans": "3\n",
        "inbox/good.sh": RIGHT,
        "inbox/bad.sh": "echo 0\n",
        "class/ada/p.sh": RIGHT,
    }
    return workspace(files, tmp_path / "work")


@pytest.fixture
def contents():
    """Gives everything under a folder: a file's bytes, a link's target, and None for a folder."""

    def content(path):
        if path.is_symlink():
            return os.readlink(path)
        return path.read_bytes() if path.is_file() else None

    return lambda folder: {str(p.relative_to(folder)): content(p) for p in folder.rglob("*")}


@pytest.fixture(scope="session")
def unshare():
    """Gives the words that start a command in new namespaces, or skips the test."""

    def words(*flags):
        try:
            subprocess.run(["unshare", *flags, "true"], check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError):
            pytest.skip(f"`unshare {' '.join(flags)}` does not work here")
        return ["unshare", *flags]

    return words
