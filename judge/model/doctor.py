"""What works on this machine."""

from typing import Literal

from msgspec import Struct


class Check(Struct, frozen=True):
    """Whether one feature or language works here, and how to fix it if not."""

    name: str
    status: Literal["ok", "missing", "broken"]
    detail: str
    fix: str = ""


class DoctorReport(Struct, frozen=True):
    """The result of checking this machine, its sandbox and its languages."""

    runner: str
    sandbox: str
    machine: tuple[Check, ...]
    protections: tuple[Check, ...]
    languages: tuple[Check, ...]

    @property
    def ok(self) -> bool:
        checks = (*self.machine, *self.protections, *self.languages)
        return all(check.status != "broken" for check in checks)
