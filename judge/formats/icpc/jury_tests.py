"""A package's tests of its validators: data/invalid_input, invalid_output and valid_output."""

from collections.abc import Iterator

from judge.formats.icpc.testdata import JURY_FOLDERS, DataFolder
from judge.formats.icpc.validators import Validators
from judge.formats.package import Package
from judge.model.problem import Case, JuryTest
from judge.model.stress import UnrunValidator


def read_jury_tests(
    package: Package, folders: list[DataFolder], validators: Validators
) -> Iterator[JuryTest]:
    """The tests that can be run here. The others are named in a warning."""
    all_run = not any(isinstance(each, UnrunValidator) for each in package.warnings)
    for folder in folders:
        kind, where = JURY_FOLDERS[folder.name], package.root / "data" / folder.name
        for name, place, given, answer, files, settings in folder.cases():
            judging = validators.judging(settings)
            case = Case(name, given, answer, place=place, judging=judging, files=files)
            if kind == "invalid" and all_run:
                yield JuryTest(kind, case, place=place)
            elif kind == "invalid":
                package.warn(where, "not tested, as an input validator is not run", aside=True)
            elif not judging.needs_answer:
                package.warn(where, "not tested, as there is no single output to check", aside=True)
            elif output := package.optional(place.path.with_suffix(".out")):
                yield JuryTest(kind, case, output, place)
            else:
                package.warn(place.path, "not tested, as it has no .out file", aside=True)
