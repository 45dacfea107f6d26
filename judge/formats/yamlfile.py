"""YAML as a tree of text: no scalar is ever read as a number, a date or a truth value."""

from pathlib import Path

from judge.errors import Place, Text
from judge.formats.textfile import read_text
from judge.model.program import MIB

MAX_BYTES = 32 * MIB
MOVE_TO_FILES = "keep big cases as files under testcases/, or generate them"


class Scalar(Text):
    """Text that knows whether it was quoted, and where it was typed in the source."""

    plain = False
    source = ""
    span = (0, 0)

    def __reduce__(self) -> tuple[object, ...]:
        return Text, (str(self),), {"place": self.place}  # without the whole source


class Items(list["Node"]):
    place: Place | None = None
    spelling: Scalar | None = None
    """How a list in brackets was typed, for places where it is really text."""


class Entries(dict[str, "Node"]):
    place: Place | None = None
    spelling: Scalar | None = None


Node = Scalar | Items | Entries


def load(path: Path) -> Node | None:
    """The file's one document, or None if it is empty."""
    return parse(read_text(path, MAX_BYTES, MOVE_TO_FILES), path)


def parse(source: str, path: Path) -> Node | None:
    if not source.strip():
        return None
    from judge.formats import yamlparser  # PyYAML takes a tenth of the start-up

    return yamlparser.parse(source, path)
