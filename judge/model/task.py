"""The kinds of task, and how an output is judged. `grading/tasks/` runs each kind."""

from typing import ClassVar, Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from judge.model.program import MIB, Limits, Program

Protocol = Literal["testlib", "icpc", "cms"]
PROTOCOLS: tuple[Protocol, ...] = get_args(Protocol)


class Comparison(Struct, frozen=True):
    """A built-in checker. `spaces` is `tokens` where the whitespace must match too.

    `white-diff` is `tokens` where the line breaks must match too. `value` compares two JSON values.
    """

    mode: Literal["tokens", "lines", "exact", "spaces", "white-diff", "value"] = "tokens"
    ignore_case: bool = False
    absolute_tolerance: float | None = None
    relative_tolerance: float | None = None
    exact_integers: bool = True
    """Two numbers that are both written as integers get no tolerance."""

    @property
    def tolerant(self) -> bool:
        return (self.absolute_tolerance, self.relative_tolerance) != (None, None)


class JuryProgram(Struct, frozen=True):
    """A checker, an interactor, a manager or an input validator."""

    program: Program
    protocol: Protocol
    args: tuple[str, ...] = ()
    limits: Limits = Limits(time_s=10, memory_bytes=2048 * MIB)


class _Kind(Struct, frozen=True):
    """What the rest of the judge may ask of any kind of task."""

    kind: ClassVar[str]
    """The name of its module in `grading/tasks/`."""
    key: ClassVar[str] = ""
    """The key of problem.yaml that asks for it."""
    converses: ClassVar[bool] = False
    """A jury program, rather than the case, decides what a solution reads."""
    hides_input: ClassVar[bool] = False
    """Only a jury program sees the case, so its input and its spec are secret."""
    has_text_input: ClassVar[bool] = True
    """An input is lines of tokens, which a spec can be inferred for."""
    has_stub: ClassVar[bool] = False
    """A file called `grader`, `stub` or `manager` that is added to a solution starts it."""
    role: ClassVar[str] = "checker"
    """What the jury program that gives the verdict is called."""

    @property
    def partners(self) -> tuple[JuryProgram, ...]:
        """The jury programs that run beside the solution."""
        return ()

    @property
    def leaves_output(self) -> bool:
        """Whether a run ends with an output for the checkers."""
        return not self.converses

    def instructions(self) -> dict[str, str]:
        """What contestants must know: a label for the handout, and the same as a sentence."""
        return {}


class Batch(_Kind, frozen=True):
    """A solution reads standard input, and prints its output."""

    kind = "batch"


class StreamsOrFiles(Batch, frozen=True):
    """The problem does not say which, so a solution may use the streams or files of its choice."""

    kind = "streams_or_files"


class NamedFiles(_Kind, frozen=True):
    """A solution uses a file in place of standard input, of standard output, or of both."""

    kind, key = "named_files", "files"
    input_file: str | None = None
    output_file: str | None = None

    def instructions(self) -> dict[str, str]:
        told = {}
        if name := self.input_file:
            told[f"Input file: {name}"] = f"read the input from the file {name}"
        if name := self.output_file:
            told[f"Output file: {name}"] = f"write the output to the file {name}"
        return told


class Function(_Kind, frozen=True):
    """A Python function is called. The input is its arguments, and the output its value."""

    kind, key, has_text_input = "function", "function", False
    name: str
    signature: str = ""
    """Python that declares it. Its annotations count, and the solution's own then do not."""
    must_return: bool = False
    """A solution's `-> None` does not make its first argument the result."""

    def instructions(self) -> dict[str, str]:
        if self.signature.startswith(f"class {self.name}:"):
            sentence = (
                f"write the Python class {self.name}: the input is a list of calls and a list of "
                "their arguments, and the output is the list of what they return, as JSON"
            )
            return {f"Class: {self.name}": sentence}
        called = self.signature.removeprefix("def ").removesuffix(": ...") or self.name
        in_place = called.endswith("-> None")
        result = "its first argument afterwards" if in_place else "what it returns"
        sentence = (
            f"write the Python function {called}, alone or in a class Solution: "
            f"the input is its arguments, one a line, and the output is {result}, as JSON"
        )
        if not self.signature and self.name[0].isupper():
            sentence += f"; if the input is a list of calls, write the class {self.name} instead"
        return {f"Function: {called}": sentence}


class MultiPass(_Kind, frozen=True):
    """The checker may have the solution run again, on an input that it makes from the output."""

    kind, key, converses = "multi_pass", "passes", True
    max_passes: int


class Interactive(_Kind, frozen=True):
    """A solution talks to an interactor. One of the testlib protocol leaves an output to check."""

    kind, key, role = "interactive", "interactor", "interactor"
    converses = hides_input = True
    interactor: JuryProgram
    max_passes: int = 1
    meters_talk: bool = True
    """What is said counts towards the output limits. The judges that packages are written for
    join the two sides by plain pipes, so there it does not."""

    @property
    def partners(self) -> tuple[JuryProgram, ...]:
        return (self.interactor,)

    @property
    def leaves_output(self) -> bool:
        return self.interactor.protocol == "testlib"

    def instructions(self) -> dict[str, str]:
        name = self.interactor.program.name
        return {"Interactive": f"interactive, with {name}: flush after each line"}


class Communication(_Kind, frozen=True):
    """Processes of a solution talk to a manager, which reports as a CMS checker does."""

    kind, key, role = "communication", "manager", "manager"
    converses = hides_input = has_stub = True
    manager: JuryProgram
    processes: int = 1
    streams: Literal["fifo", "std"] = "fifo"
    """Whether a process is given the names of its FIFOs, or has them as its standard streams."""
    checked: bool = False
    """The manager prints no score, but an output for the checkers."""
    opens_in_order: bool = False
    """As in CMS, a process gets its standard output only once it has its standard input."""

    @property
    def partners(self) -> tuple[JuryProgram, ...]:
        return (self.manager,)

    @property
    def leaves_output(self) -> bool:
        return self.checked

    def instructions(self) -> dict[str, str]:
        way = "two FIFOs, named by its arguments" if self.streams == "fifo" else "standard streams"
        sentence = f"it talks to the jury's manager on {way}"
        if self.processes > 1:
            sentence += f", in each of {self.processes} processes"
        return {"Communication": sentence}


class TwoSteps(_Kind, frozen=True):
    """A solution runs twice. The first run reads the input, and leaves a message for the second."""

    kind, key, has_stub = "two_steps", "two_steps", True

    def instructions(self) -> dict[str, str]:
        sentence = (
            "it runs twice: with the arguments `0 FILE` it reads the input and writes FILE, "
            "and with `1 FILE` it reads FILE and prints the output"
        )
        return {"Two steps": sentence}


class OutputOnly(_Kind, frozen=True):
    """The inputs are public. A solution is the outputs, or a program that prints them."""

    kind, key = "output_only", "output_only"
    files: NamedFiles | None = None
    """What a program uses in place of the standard streams."""

    def instructions(self) -> dict[str, str]:
        return {"Output only": "hand in a folder or a zip file, with output_CASE.txt for each case"}


Task = (
    Batch | NamedFiles | Function | MultiPass | Interactive | Communication | TwoSteps | OutputOnly
)


class Judging(Struct, frozen=True):
    """How an input is validated, a solution is run, and its output is judged."""

    checkers: tuple[Comparison | JuryProgram, ...] = (Comparison(),)
    """All must accept."""
    task: Task = Batch()
    validators: tuple[JuryProgram, ...] = ()

    @property
    def output_programs(self) -> tuple[JuryProgram, ...]:
        """The task's own jury programs, and the checkers that are not built in."""
        checkers = (each for each in self.checkers if isinstance(each, JuryProgram))
        return (*self.task.partners, *checkers)

    @property
    def programs(self) -> tuple[JuryProgram, ...]:
        return (*self.output_programs, *self.validators)

    @property
    def needs_answer(self) -> bool:
        """Whether a run leaves an output to be checked against an answer."""
        return self.task.leaves_output and bool(self.checkers)

    def comparing(self, **changes: float | bool | str) -> "Judging":
        """A copy with these changes made to each built-in checker."""
        checkers = (
            replace(each, **changes) if isinstance(each, Comparison) else each
            for each in self.checkers
        )
        return replace(self, checkers=tuple(checkers))
