"""The result of a test of the jury's own programs."""

from msgspec import Struct

from judge.errors import Place
from judge.model.problem import JuryTestKind


class JuryResult(Struct, frozen=True):
    """Whether a test of the validators or of the checker held."""

    case: str
    kind: JuryTestKind
    ok: bool
    message: str = ""
    place: Place | None = None
    input: bytes = b""
    output: bytes = b""
    """The start of the input and of the output; kept for failures only."""
