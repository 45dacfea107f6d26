"""A task in which one or several processes of the solution talk to a manager, as in CMS."""

from msgspec.structs import replace

from judge.execute.communication import Exchange, communicate
from judge.execute.interaction import Party
from judge.execute.run import Invocation, Run, Stop
from judge.grading import checker
from judge.grading.checker import CheckResult
from judge.grading.tasks import Attempt, BatchRunner, UncheckedRun
from judge.grading.tasks.interactive import FLUSH_HINT
from judge.grading.verdict import failed_result, keeping_stderr, result_of
from judge.model.results import CaseResult
from judge.model.task import Communication
from judge.model.verdict import Verdict


class Runner(BatchRunner):
    def __init__(self, task: Communication) -> None:
        self._task = task

    def run(self, attempt: Attempt) -> CaseResult | UncheckedRun:
        session, _, build, case, call, _ = attempt
        manager = self._task.manager
        time_s = max(manager.limits.time_s, self._task.processes * (call.limits.time_s + 1))
        limits = replace(manager.limits, time_s=time_s)
        managing = Invocation(b"", limits, manager.args, {"input.txt": call.stdin})
        exchange = communicate(
            session,
            Party(build, replace(call, stdin=b"")),
            Party(checker.build_trusted(session, manager.program, "manager"), managing),
            self._task,
        )
        total = _added_up(exchange.processes)
        said = self._manager_result(exchange)
        # A manager that exits with 0 may blame itself for a process that has died.
        is_sound = exchange.manager.succeeded and any(exchange.opened)
        if is_sound and (failed := _failure(case.name, exchange, said)):
            return failed
        if self._task.checked and said.verdict is Verdict.AC:
            output = exchange.manager.stdout
            return UncheckedRun(replace(total, stdout=output), output)
        result = checker.with_check_result(result_of(case.name, total, said.verdict), said)
        return keeping_stderr(build, total, replace(result, has_output=False))

    def _manager_result(self, exchange: Exchange) -> CheckResult:
        manager, run = self._task.manager, exchange.manager
        said = CheckResult(Verdict.AC)
        if not (self._task.checked and run.succeeded):
            said = checker.check_result(manager, run, "manager", b"")
        # One that has found the first process wrong need not turn to the others.
        gave_up = any(exchange.opened) and (self._task.checked or said.verdict is not Verdict.AC)
        crashed = run.status != 0 and run.exceeded is None
        if all(exchange.opened) or gave_up or crashed:
            return said
        index = exchange.opened.index(False)
        message = (
            f"the manager {manager.program.name} never opened the FIFO to process {index}, "
            f"which is its argument {2 * index + 2}"
        )
        if self._task.opens_in_order:
            message += "; it must open that before the FIFO that it reads"
        return CheckResult(Verdict.JE, f"{message}\n{said.message}".strip())


def _added_up(processes: list[Run]) -> Run:
    """The processes as one run. The time limit holds for their sum, and the memory for each."""
    return replace(
        processes[0],
        cpu_s=sum(run.cpu_s for run in processes),
        wall_s=max(run.wall_s for run in processes),
        memory_bytes=max(run.memory_bytes for run in processes),
        stderr=b"".join(run.stderr for run in processes),
    )


def _failure(name: str, exchange: Exchange, said: CheckResult) -> CaseResult | None:
    """The result of the first process that failed, or else of all of them for their time."""
    runs = dict(enumerate(exchange.processes))
    runs = {index: run for index, run in runs.items() if exchange.opened[index]}
    for index, run in runs.items():
        if not (failed := failed_result(name, run)):
            continue
        message = failed.message
        if len(exchange.processes) > 1:
            message = f"process {index}: {message}"
        if run.stop is Stop.CLOCK and not run.starved:
            message += f"; if the manager was waiting too, {FLUSH_HINT}"
        if said.verdict is Verdict.WA:
            message += f"\nthe manager said: {said.message}"
        return replace(failed, message=message)
    if failed := failed_result(name, _added_up(list(runs.values()))):
        return replace(failed, message=f"its {len(runs)} processes together {failed.message}")
    return None
