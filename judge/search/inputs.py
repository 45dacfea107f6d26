"""Where a stress test's inputs come from: the spec, the cases and the programs' constants."""

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal

from judge import data
from judge.execute.builds import Build
from judge.model.problem import Case, Drawn, Generated, Problem
from judge.model.program import Program
from judge.search.strategies.inferred_constraints import stricter
from judge.search.strategies.makers import Trial
from judge.search.strategies.turns import Trials, trials
from judge.spec import Condition, Instance, Undecided, Violation
from judge.text import clip

Source = Trial | Callable[[], Trial]
"""An input, or the work of making one, which a worker then does."""

PYTHONS = ("python", "pypy")
_LARGEST_EXAMPLE_BYTES = 20_000
_MOST_EXAMPLES = 200
_MOST_CONSTANTS = 60
_CONSTANT = re.compile(
    rb"(?<![\w.])(?:(?!(?:1|2|10)L{0,2} ?(?:<<|\*\*))(\d{1,19}(?:\.\d{1,9})?)(?:[eE]\+?(\d\d?))?"
    rb"|(1|2|10)L{0,2} ?(?:<<|\*\*) ?(\d\d?))(?!\d)"
)
"""Such as 1005, 2e5, 10**9 and 1 << 20."""
_LITERAL = re.compile(rb"""(["'])((?:\\.|(?!\1)[^\\\n]){0,100})\1""")
_NATIVE = frozenset({"c", "cpp", "rust", "go", "d", "haskell", "pascal"})


def made(source: Source) -> Trial:
    return source if isinstance(source, Trial) else source()


def input_preview(case: Case) -> str:
    """The start of its input, on one line and in quotes."""
    start = data.head(case.data, 200).decode(errors="replace").strip().replace("\n", " / ")
    return f"'{clip(start, 50)}'"


def examples_of(problem: Problem) -> tuple[list[Instance], list[str]]:
    """The small cases that are written out, to mutate, and a notice if any breaks the spec."""
    assert problem.spec
    examples, broken = [], []
    for case in problem.cases:
        if (
            isinstance(case.input, Generated | Drawn)
            or data.size(case.input) > _LARGEST_EXAMPLE_BYTES
        ):
            continue
        try:
            text = "".join(data.decode(data.chunks(case.input), case.place and case.place.path))
            examples.append(problem.spec.read(data.encode(text)))
        except Undecided as error:
            broken.append(f"case {case.name} cannot be checked: {error.message}; {error.fix}")
        except Violation as violation:
            broken.append(f"case {case.name} breaks the spec, at {violation}")
        if len(examples) == _MOST_EXAMPLES:
            break
    return examples, broken[:1]


def starts_quickly(builds: Sequence[Build]) -> bool:
    """Whether all the builds start quickly.

    It goes by language, not by timing, so that a seed means the same on every run.
    """
    return all(build.program.language in _NATIVE for build in builds)


def starts_soon(programs: Iterable[Program]) -> bool:
    """Whether each is native, or can be started warm."""
    return all(program.language in {*_NATIVE, *PYTHONS} for program in programs)


def inputs_for(
    problem: Problem,
    seed: int,
    builds: Sequence[Build] = (),
    *,
    where: Condition | None = None,
    references: Sequence[Build] = (),
) -> Trials:
    """Gives inputs to try, from the spec and the cases.

    The same arguments give the same stream. The slower `builds` are to start, the more often a
    large input is worth its cost. Strings are taken from the `references` too.
    """
    assert problem.spec
    examples = examples_of(problem)[0]
    # Only a validator can demand more than the spec does.
    validated = any(problem.judging_of(case).validators for case in problem.cases)
    return trials(
        problem.spec,
        seed,
        examples,
        [] if where else [group.where for group in problem.groups if group.where],
        where=where,
        constants=constants_of(builds),
        literals=literals_of([*builds, *references]),
        stricter=stricter(problem.spec, examples, where) if validated else (),
        start_cost_bytes=5000 if starts_soon(each.program for each in builds) else 60_000,
    )


def constants_of(builds: Sequence[Build]) -> list[int]:
    """The numbers above 2 in the programs' entry files, such as the size of a buffer."""
    found: dict[int, None] = {}
    for source in map(_source_of, builds):
        for digits, exponent, base, power in _CONSTANT.findall(source):
            if digits:
                found[int(Decimal(digits.decode()).scaleb(int(exponent or 0)))] = None
            else:
                found[(2 if base == b"1" else int(base)) ** int(power)] = None
    return [number for number in found if number > 2][:_MOST_CONSTANTS]


def literals_of(builds: Sequence[Build]) -> list[str]:
    """The strings of two or more characters in the programs' entry files, such as keywords."""
    found = (text for source in map(_source_of, builds) for _, text in _LITERAL.findall(source))
    texts = dict.fromkeys(text.decode(errors="replace") for text in found if len(text) > 1)
    return list(texts)[: 4 * _MOST_CONSTANTS]


def _source_of(build: Build) -> bytes:
    program = build.program
    source = program.files.get(program.sources[0], b"") if program.sources else b""
    return data.head(source, 100_000)
