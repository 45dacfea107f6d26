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
    return valid_text(read_bounded(path, max_bytes, fix), path)


def valid_text(content: bytes, path: Path) -> str:
    """Decode a file's content, with `\\n` line ends. Bytes that are not text are refused."""
    text = "".join(data.unix_newlines(data.decode([content], path)))
    try:
        text.encode()
    except UnicodeEncodeError as error:
        place = Place(path, text.count("\n", 0, error.start) + 1)
        raise InvalidInput("this is not UTF-8 text", "save the file as UTF-8", place) from error
    return text
