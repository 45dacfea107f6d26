"""A judge for competitive-programming problems. `__all__` is the whole public API."""

TYPE_CHECKING = False  # importing `typing` here would slow down every pytest run

if TYPE_CHECKING:
    from judge.api.judge import Judge
    from judge.api.problem import Problem
    from judge.api.results import CaseResult, SubmitResult
    from judge.errors import InvalidInput, JudgeError, MachineError
    from judge.model.export import ContestExportResult, ExportResult, GenerateResult
    from judge.model.handout import HandoutResult
    from judge.model.verdict import Verdict
    from judge.report.json.audit import AuditResult
    from judge.report.json.run import RunResult
    from judge.report.json.scale import ScaleResult
    from judge.report.json.stress import Counterexample, StressResult
    from judge.version import __version__

__all__ = [
    "AuditResult",
    "CaseResult",
    "ContestExportResult",
    "Counterexample",
    "ExportResult",
    "GenerateResult",
    "HandoutResult",
    "InvalidInput",
    "Judge",
    "JudgeError",
    "MachineError",
    "Problem",
    "RunResult",
    "ScaleResult",
    "StressResult",
    "SubmitResult",
    "Verdict",
    "__version__",
]

_MODULES = {
    "api.judge": ("Judge",),
    "api.problem": ("Problem",),
    "api.results": ("CaseResult", "SubmitResult"),
    "errors": ("InvalidInput", "JudgeError", "MachineError"),
    "model.export": ("ContestExportResult", "ExportResult", "GenerateResult"),
    "model.handout": ("HandoutResult",),
    "model.verdict": ("Verdict",),
    "report.json.audit": ("AuditResult",),
    "report.json.run": ("RunResult",),
    "report.json.scale": ("ScaleResult",),
    "report.json.stress": ("Counterexample", "StressResult"),
    "version": ("__version__",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Imports a public name when it is first used, so that the command starts quickly."""
        from importlib import import_module

        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"judge.{module}"), name)
        raise AttributeError(f"module 'judge' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return list(__all__)
