"""Runs in the cache. They are facts, not verdicts, so a changed answer needs no rerun."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import astuple

from judge import data
from judge.execute.cache import Cache, Stored
from judge.execute.run import Invocation, Run, Stop
from judge.model.program import Limits


class _Record(Struct, array_like=True):
    facts: tuple[Limits, Stop, int, float, float, float, int]
    """The fields of a Run before `stdout`."""
    stdout: Stored
    stderr: bytes
    out_of_heap: bool
    files: dict[str, Stored]


def run_key(context: str, invocation: Invocation) -> str:
    """`context` stands for the build, its toolchain and the runner."""
    return data.fingerprint(
        context,
        data.digest(invocation.stdin),
        astuple(invocation.limits),
        invocation.args,
        [(name, data.digest(content)) for name, content in invocation.files.items()],
        invocation.collect,
    )


def recall(cache: Cache, key: str) -> list[Run] | None:
    records = cache.get(key, list[_Record])
    if records is None:
        return None
    try:
        return [
            Run(
                *record.facts,
                stdout=cache.fetch(record.stdout),
                stderr=record.stderr,
                out_of_heap=record.out_of_heap,
                files={name: cache.fetch(stored) for name, stored in record.files.items()},
                cached=True,
            )
            for record in records
        ]
    except OSError:
        return None


def remember(cache: Cache, key: str, runs: Sequence[Run]) -> None:
    if any(run.starved for run in runs):
        return
    with suppress(OSError):
        cache.put(key, [_record(cache, run) for run in runs])


def _record(cache: Cache, run: Run) -> _Record:
    # The output of a run that passed a limit is never checked, only shown.
    stdout = run.stdout if run.exceeded is None else data.head(run.stdout, 4096)
    files = {name: cache.store(content) for name, content in run.files.items()}
    return _Record(astuple(run)[:7], cache.store(stdout), run.stderr, run.out_of_heap, files)
