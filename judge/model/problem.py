"""A problem, whatever format it was read from."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from msgspec import Struct
from msgspec.structs import replace

from judge.errors import Place
from judge.model.constants import Constants
from judge.model.expectations import ACCEPTED, Expectation, Group, TimeMargins, TimeRule
from judge.model.outcome import Unused
from judge.model.program import Data, Limits, Program
from judge.model.score_tree import ScoreGroup
from judge.model.task import Judging, JuryProgram
from judge.model.verdict import Verdict
from judge.text import duration

if TYPE_CHECKING:
    from judge.spec import Condition, Spec

JuryTestKind = Literal["invalid", "accept", "reject"]


class Generated(Struct, frozen=True):
    """The input that a program prints, or writes to `output_file`."""

    program: Program
    args: tuple[str, ...] = ()
    output_file: str | None = None
    stem: str = ""
    """It may write STEM.in in place of printing, and the answer as STEM.ans."""
    retries: tuple[tuple[str, ...], ...] = ()
    """Other arguments, to try in turn while it fails."""
    header: bytes = b""
    footer: bytes = b""
    """Put around what it makes."""
    time_s: float | None = None
    """In place of the usual limit."""


class Drawn(Struct, frozen=True):
    """An input drawn from the problem's input spec."""

    seed: int
    index: int
    where: "Condition | None" = None


class Case(Struct, frozen=True):
    """A test case. In a prepared problem `input` is data and `groups` is complete."""

    name: str
    input: Data | Generated | Drawn
    answer: Data | None = None
    groups: tuple[str, ...] = ()
    sample: bool = False
    place: Place | None = None
    judging: Judging | None = None
    """How this case is judged, if not in the problem's way."""
    args: tuple[str, ...] = ()
    files: dict[str, Data] = {}
    """Files to put in the solution's working folder."""
    open: bool = False
    """It came with no answer, so any that it has is a reference solution's output."""
    answerer: Program | None = None
    """Prints the answer if the case has none. It is not judged, and need not be a solution."""
    checks: tuple[JuryProgram, ...] = ()
    """Validators of this case alone. They also get its answer, as the file `answer`."""

    @property
    def data(self) -> Data:
        if isinstance(self.input, Generated | Drawn):
            raise TypeError(f"case {self.name} has not been prepared")
        return self.input


def is_sample_path(path: str) -> bool:
    """Whether a part of a case's path starts with `sample` or `samples`, as a whole word."""
    return bool(re.search(r"(?i)(?:^|/)samples?(?![^\W\d_])", path))


class JuryTest(Struct, frozen=True):
    """An input that must be found invalid, or an output that the checker must accept or reject."""

    kind: JuryTestKind
    case: Case
    output: Data = b""
    place: Place | None = None


class Solution(Struct, frozen=True):
    """A named program, and the results that it is expected to get."""

    name: str
    program: Program
    expectation: Expectation = ACCEPTED
    reference: bool = True
    """It may supply missing answers, where it is expected to be AC."""

    def must_pass(self, case: Case) -> bool:
        """Whether it is expected to be AC on this case."""
        groups = {None, *case.groups}
        return any(
            rule.group in groups and rule.permitted == {Verdict.AC} and rule.includes(case.name)
            for rule in self.expectation.rules
        )


class SetterWarning(str):
    """A warning about the problem's own solutions or validators. It bears on no other verdict."""


class Conventions(Struct, frozen=True):
    """The rules that differ by format. Its reader sets them, so nothing else asks for its name."""

    has_own_keys: bool = True
    """Its problem.yaml is in the judge's format, so advice may name the keys of that."""
    has_own_layout: bool = True
    """Its cases and solutions are listed in YAML, and its folder may hold other files."""
    groups_are_given: bool = False
    """The reader has put each case in its groups, and knows what a checker's points mean."""
    renames_for_grader: bool = True
    """A solution's source gets the name that the problem's grader looks for."""
    tries_checker: bool = True
    """A checker that accepts anything makes the problem invalid."""
    completes_statement: bool = True
    """What the statement leaves out, such as the constraints, is added from the problem's data."""
    assumes_pypy: bool = False
    task_name: str = ""
    """Set where solutions are built as in CMS: under this name, with EVAL defined, and started by
    the `grader` or `stub` among the shared files."""


PACKAGE = Conventions(
    has_own_keys=False,
    has_own_layout=False,
    groups_are_given=True,
    renames_for_grader=False,
    tries_checker=False,
    completes_statement=False,
)
"""Those of a package that was made with another tool."""


class Problem(Struct, frozen=True):
    """A problem: its cases, groups, limits, solutions and way of judging."""

    id: str
    folder: Path
    cases: tuple[Case, ...]
    groups: tuple[Group, ...]
    solutions: tuple[Solution, ...] = ()
    title: str = ""
    statement: Path | None = None
    limits: Limits = Limits()
    judging: Judging = Judging()
    spec: "Spec | None" = None
    format: str = "yaml"
    """The name of the format that it was read from."""
    conventions: Conventions = Conventions()
    stated_score_tree: ScoreGroup | None = None
    """The score tree that a package states.

    `groups` are then those of its groups that reports list.
    """
    time_rule: TimeRule | None = None
    """When set, `limits.time_s` is only the ceiling under which the real limit is measured."""
    time_derived: bool = False
    """The time limit was found by that rule."""
    normalize_text: bool = True
    """Case files lose a BOM and CRLF, and UTF-16 becomes UTF-8. Off where bytes are bytes."""
    shared_files: dict[str, dict[str, Data]] = {}
    """By language, or `default`: files laid over a submitted program before it is built."""
    python: str = "python"
    """The language that runs a Python solution: packages set their limits for `pypy`."""
    data_set_rules: bool = False
    """A Python solution gets what its data set's runner allows, such as imports made for it."""
    private_paths: tuple[Path, ...] = ()
    """Test data and solutions outside `folder`, which no program may read either."""
    warnings: tuple[str, ...] = ()
    """Remarks that cannot change a verdict, a score or who sees what."""
    unused: tuple[Unused, ...] = ()
    """The tests, rules and solutions that were found and cannot be used."""
    allow_skip: tuple[str, ...] = ()
    """The names of those that its problem.yaml accepts."""
    case_folder: Path | None = None
    solution_folder: Path | None = None
    """Where `--save` puts cases and solutions, if the format has a place for them."""
    constants: Constants = Constants()
    author: str = ""
    """One name, or several with commas between them."""
    source: str = ""
    """Where the problem first appeared, such as a contest."""
    license: str = ""
    jury_tests: tuple[JuryTest, ...] = ()
    unanswered: tuple[Case, ...] = ()
    """Inputs that have no answer and no reference to give one. They are run, and not judged."""
    allowed_languages: tuple[str, ...] = ()
    """A solution in another is CE. With none, every language is allowed."""
    code_bytes: int | None = None
    """A solution whose own files are larger is CE."""
    time_margins: TimeMargins | None = None
    model: str = ""
    """The name of the reference that gives the missing answers. The others are judged by them."""

    def cases_by_group(self) -> dict[str, list[int]]:
        """For each group, the positions of its cases."""
        members: dict[str, list[int]] = {group.name: [] for group in self.groups}
        for index, case in enumerate(self.cases):
            for name in case.groups:
                members.setdefault(name, []).append(index)
        return members

    def score_tree(self) -> ScoreGroup:
        """The tree that gives the scores. Unless one is stated, it is the sum of `groups`."""
        if self.stated_score_tree:
            return self.stated_score_tree
        members, names = self.cases_by_group(), [case.name for case in self.cases]
        parts = (group.scored([names[at] for at in members[group.name]]) for group in self.groups)
        most = sum(group.points for group in self.groups)
        return ScoreGroup("", tuple(parts), judge_error_scores=True, score_range=(0, most))

    @property
    def submitter_warnings(self) -> tuple[str, ...]:
        """The warnings that bear on the verdict of a file from outside."""
        return tuple(text for text in self.warnings if not isinstance(text, SetterWarning))

    @property
    def time_limit_text(self) -> str:
        text = duration(self.limits.time_s)
        return f"{text} (derived)" if self.time_derived else text

    def judging_of(self, case: Case) -> Judging:
        return case.judging or self.judging

    def judging_programs(self) -> list[Program]:
        """The checkers, interactors and graders, which have a say in a result."""
        judgings = {id(each): each for each in map(self.judging_of, self.cases)}.values()
        graders = (node.grader for node in tree.walk()) if (tree := self.stated_score_tree) else ()
        programs = [member.program for each in judgings for member in each.output_programs]
        return programs + [grader.program for grader in graders if grader]

    def lacks_answer(self, case: Case) -> bool:
        """Whether nothing can be judged on the case until it is given one."""
        return case.answer is None and self.judging_of(case).needs_answer

    @property
    def jury_solutions(self) -> list[Solution]:
        """The setters' solutions, without saved submissions. A package holds only setters'."""
        is_package = not self.conventions.has_own_keys
        return [each for each in self.solutions if each.reference or is_package]

    def answerers(self, case: Case) -> list[Solution]:
        """The solutions that a missing answer comes from: the model, or else the references."""
        if model := [each for each in self.solutions if each.name == self.model]:
            return model
        return [each for each in self.solutions if each.reference and each.must_pass(case)]

    def with_time_limit(self, time_s: float) -> "Problem":
        return replace(self, limits=replace(self.limits, time_s=time_s), time_rule=None)
