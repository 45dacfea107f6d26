"""Cache keys. Whatever a build or a run can read must be in its key."""

from collections.abc import Sequence

from msgspec.structs import astuple

from judge import data
from judge.checking.protocols import Sign
from judge.execute.cache.snapshot import Snapshot
from judge.execute.run import Invocation
from judge.languages import Language
from judge.model.program import Program
from judge.version import __version__


def toolchain_identity(programs: object, snapshots: Sequence[Snapshot]) -> str:
    """A digest that identifies a toolchain.

    `programs` holds the digest and the version of each of the toolchain's programs.
    """
    return data.fingerprint(programs, [snapshot.digest for snapshot in snapshots])


def build_key(
    program: Program, language: Language, toolchain: str, read: Sequence[Snapshot], sandboxed: bool
) -> str:
    """The cache key of a build.

    `toolchain` is the toolchain's identity, and `read` covers the outside files that the program
    reads in place.
    """
    return data.fingerprint(
        toolchain,
        [snapshot.digest for snapshot in read],
        (language.compile[1:], language.syntax_check, language.env, language.support_files),
        (language.library_flag, language.library_variable, language.static_flags, sandboxed),
        [(name, data.digest(content)) for name, content in sorted(program.files.items())],
        (program.sources, program.optional_sources, program.home, program.called),
        (program.local, program.older_standard, language.warning_flags),
    )


def command_key(
    build: str, language: Language, main_class: str, signs: Sequence[Sign], machine: object
) -> str:
    """The key of how a build is started. `machine` holds the runner and what it enforces."""
    how = (language.run[1:], language.out_of_memory, language.time_multiplier, main_class)
    return data.fingerprint(__version__, build, how, signs, machine)


def run_key(calls: Sequence[tuple[str, Invocation]], variant: object) -> str:
    """The key of runs that are made together, from each one's command key and its input."""
    described = [
        (
            command,
            data.digest(call.stdin),
            (astuple(call.limits), call.args, call.collect, call.signs),
            [(name, data.digest(content)) for name, content in call.files.items()],
        )
        for command, call in calls
    ]
    return data.fingerprint(described, variant)
