"""Reading the text files that people write."""

from pathlib import Path

from judge import data
from judge.errors import InvalidInput, Place
from judge.text import byte_size


def read_bounded(path: Path, max_bytes: int, fix: str) -> bytes:
    """The content of a regular file; `fix` says what to do about one that is too big."""
    try:
        if not path.is_file():
            cause = "this is not a regular file" if path.exists() else "there is no such file"
            raise InvalidInput(cause, "check the path", Place(path))
        if path.stat().st_size > max_bytes:
            raise InvalidInput(f"the file is larger than {byte_size(max_bytes)}", fix, Place(path))
        return path.read_bytes()
    except OSError as error:
        cause = f"cannot read the file: {error.strerror}"
        raise InvalidInput(cause, "check its permissions", Place(path)) from error


def read_text(path: Path, max_bytes: int, fix: str = "make it smaller") -> str:
    """The text of a file, with `\\n` line ends."""
    return data.valid_text(read_bounded(path, max_bytes, fix), path)
