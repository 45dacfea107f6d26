"""A problem as the Competitive Companion browser extension sends it, and as CPH keeps it."""

from typing import Any

import msgspec
from msgspec import Struct

from judge.errors import InvalidInput, Place
from judge.model.program import MIB

MAX_BYTES = 32 * MIB
_LONGEST_MS = 900_000
_MOST_MIB = 1 << 20


class Test(Struct, frozen=True):
    """A sample."""

    input: str = ""
    output: str = ""


class Stream(Struct, frozen=True, rename="camel"):
    """Where a solution reads or writes: `stdin`, `stdout`, a `file`, or one matching a `regex`."""

    type: str = ""
    file_name: str = ""


class Batch(Struct, frozen=True):
    """The problems that one click sends, such as those of a contest."""

    id: str = ""
    size: int = 1


class Task(Struct, frozen=True, rename="camel"):
    """A problem with its samples. A limit that the page does not state may be null."""

    name: str
    tests: tuple[Test, ...]
    group: str = ""
    url: str = ""
    interactive: bool | None = False
    time_limit: float | None = None
    memory_limit: float | None = None
    input: Stream = Stream()
    output: Stream = Stream()
    batch: Batch = Batch()
    custom_checker_path: str | None = None

    def description(self) -> dict[str, Any]:
        """What it says, as the keys of a problem.yaml."""
        limits = {}
        if self.time_limit and 1 <= self.time_limit <= _LONGEST_MS:
            limits["time"] = f"{self.time_limit:.0f}ms"
        if self.memory_limit and 1 <= self.memory_limit <= _MOST_MIB:
            limits["memory"] = f"{self.memory_limit:.0f}MiB"
        streams = {"input": self.input, "output": self.output}
        files = {key: each.file_name for key, each in streams.items() if each.type == "file"}
        keys = {
            "title": self.name,
            "limits": limits,
            # Such a site takes an uploaded output, so a solution may use any file or none.
            "files": {} if self.input.type == "regex" else files,
            "interactive": self.interactive,
        }
        return {key: value for key, value in keys.items() if value}


def parse_task(text: bytes | str, place: Place | None = None) -> Task:
    try:
        return msgspec.json.decode(text, type=Task)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        cause = f"this is not a problem from Competitive Companion: {error}"
        raise InvalidInput(cause, "send or save it again", place) from error
