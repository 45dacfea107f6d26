"""What works on this machine."""

from typing import Literal

from msgspec import Struct


class Check(Struct, frozen=True):
    name: str
    status: Literal["ok", "missing", "broken"]
    detail: str
    fix: str = ""


class DoctorReport(Struct, frozen=True):
    runner: str
    sandbox: str
    machine: tuple[Check, ...]
    protections: tuple[Check, ...]
    languages: tuple[Check, ...]

    @property
    def ok(self) -> bool:
        checks = (*self.machine, *self.protections, *self.languages)
        return all(check.status != "broken" for check in checks)
