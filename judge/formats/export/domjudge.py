"""What DOMjudge's importer does not read from a package.

The facts are from its ImportProblemService.php, in releases 8.3 and 9.0.
"""

from collections.abc import Iterator


def losses(
    *,
    legacy: bool,
    types: list[str],
    validator: bool,
    flags: list[str],
    partial: bool,
    graders: bool,
) -> Iterator[str]:
    """Yield a note for each part of the export that DOMjudge would lose or refuse.

    `types` are the problem's in the words of 2025-09. With `validator` the package has its own
    output validator, and otherwise `flags` are those of the default one.
    """
    if not legacy and len(types) > 1:
        yield f"DOMjudge 9.0 cannot import a problem of several types ({', '.join(types)})"
    if not legacy and validator:
        yield "DOMjudge 8.3 would drop the checker or interactor, which is in output_validator/"
    if not legacy and flags:
        yield (
            f"DOMjudge does not read output_validator_args, so it would lose `{' '.join(flags)}`; "
            "it reads them from the legacy format"
        )
    if legacy and partial:
        lost = "DOMjudge 8.3 would drop the checker, as it does not know `validation: custom score`"
        if "interactive" in types:
            lost = "DOMjudge 8.3 and 9.0 would not run an interactor that gives scores"
        yield lost
    if "scoring" in types:
        yield "DOMjudge 8.3 and 9.0 have no points: a solution passes every case, or fails"
    if graders:
        yield "DOMjudge does not read include/, so it would build solutions without the grader"
    yield "DOMjudge shows a statement only from problem_statement/problem.pdf, .html or .txt"
