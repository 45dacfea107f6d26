"""Where a stress test's inputs come from: the spec and the cases, or a generator program."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count

from msgspec.structs import replace

from judge import data
from judge.execute.builds import Build
from judge.execute.session import Session
from judge.grading.inputs import generate
from judge.grading.normalize import clean
from judge.model.problem import Drawn, Generated, Problem
from judge.spec import Condition, Instance, Violation
from judge.spec.search import Trial, trials

Source = Trial | Callable[[], Trial]
"""An input, or the work of making one, which a worker then does."""

_LARGEST_EXAMPLE_BYTES = 20_000
_MOST_EXAMPLES = 200
_NATIVE = frozenset({"c", "cpp", "rust", "go", "d", "haskell"})


def made(source: Source) -> Trial:
    return source if isinstance(source, Trial) else source()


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


def inputs_for(
    problem: Problem,
    seed: int,
    builds: Sequence[Build] = (),
    *,
    where: Condition | None = None,
) -> Iterator[Trial]:
    """Yields inputs to try, from the spec and the cases.

    The same arguments give the same stream. The slower `builds` are to start, the more often a
    large input is worth its cost.
    """
    assert problem.spec
    return trials(
        problem.spec,
        seed,
        examples_of(problem)[0],
        [] if where else [group.where for group in problem.groups if group.where],
        where=where,
        start_cost_bytes=5000 if starts_quickly(builds) else 60_000,
    )


def generated_inputs(session: Session, generator: Generated, seed: int) -> Iterator[Source]:
    """Yields calls of a generator program.

    Each call gets a new number, in place of `{seed}` or else as its last argument.
    """

    def make(number: int) -> Trial:
        given = (
            generator.args
            if any("{seed}" in a for a in generator.args)
            else (*generator.args, "{seed}")
        )
        args = tuple(argument.replace("{seed}", str(number)) for argument in given)
        printed = generate(session.uncached, replace(generator, args=args), None)
        content = data.read(clean(printed, session.cache.work, end_line=True))
        return Trial(content, None, f"`{' '.join((generator.program.name, *args))}`")

    # The numbers fit in a C int.
    return (partial(make, (seed * 1_000_003 + index) % (2**31 - 1)) for index in count())
