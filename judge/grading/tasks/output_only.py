"""A task whose inputs are public, so that a solution may be just the outputs."""

import re
from collections.abc import Collection
from functools import lru_cache

from judge import data
from judge.execute.run import Run, Stop
from judge.grading.normalize import clean
from judge.grading.tasks import Attempt, BatchRunner, UncheckedRun, named_files
from judge.grading.verdict import result_of
from judge.model.program import OUTPUTS
from judge.model.results import CaseResult
from judge.model.task import OutputOnly
from judge.model.verdict import Verdict
from judge.text import listed

_AROUND_NAME = re.compile(r"(?i)^(?:output|out)[-_.]?(?=.)|(?:\.(?:txt|out|ans|output))+$")
_LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")


class Runner(BatchRunner):
    def __init__(self, task: OutputOnly) -> None:
        self._programs = named_files.Runner(task.files) if task.files else BatchRunner()

    def run(self, attempt: Attempt) -> CaseResult | UncheckedRun:
        program, name = attempt.build.program, attempt.case.name
        if program.language != OUTPUTS:
            return self._programs.run(attempt)
        found = files_for(name, program.files)
        saved = program.files[found[0]] if found else b""
        output = clean(saved, attempt.session.cache.work, end_line=False)
        run = Run(attempt.call.limits, Stop.FINISHED, 0, 0.0, 0.0, 0.0, 0, output, b"")
        if not found:
            message = f"there is no output for this case; call it {output_name(name)}"
            return result_of(name, run, Verdict.WA, message)
        if len({data.digest(program.files[each]) for each in found}) > 1:
            message = f"several files are outputs for this case: {listed(found)}; keep one"
            return result_of(name, run, Verdict.WA, message)
        return UncheckedRun(run, output)


def output_name(case: str) -> str:
    folder, slash, name = case.rpartition("/")
    return f"{folder}{slash}output_{name}.txt"


def files_for(case: str, files: Collection[str]) -> list[str]:
    """The files whose names fit a case best: `output_01.txt`, `01.out`, `1.ans` and the like."""
    *folders, wanted = case.split("/")
    ranked: dict[tuple[int, int], list[str]] = {}
    for file in _by_loose_name(tuple(files)).get(_LEADING_ZEROS.sub("", wanted), ()):
        *around, name = file.split("/")
        stem = _AROUND_NAME.sub("", name)
        if wanted in (stem, name.rpartition(".")[0]) and not name.lower().endswith(".in"):
            likeness = 2
        elif _LEADING_ZEROS.sub("", stem) == _LEADING_ZEROS.sub("", wanted):
            likeness = 1
        else:
            continue
        ranked.setdefault((len(set(around) & set(folders)), likeness), []).append(file)
    return sorted(ranked[max(ranked)]) if ranked else []


@lru_cache(maxsize=16)
def _by_loose_name(files: tuple[str, ...]) -> dict[str, list[str]]:
    """The files under the names of the cases that they may be for, without leading zeros."""
    found: dict[str, list[str]] = {}
    for file in files:
        name = file.rpartition("/")[2]
        stems = (_AROUND_NAME.sub("", name), name.rpartition(".")[0])
        for stem in {_LEADING_ZEROS.sub("", each) for each in stems}:
            found.setdefault(stem, []).append(file)
    return found
