"""The entry file of a checker that prints its decision: it gives testlib's exit codes instead.

Such a checker is called as `checker.py INPUT ANSWER OUTPUT`, and prints 1 or 100 to accept.
"""

from __future__ import annotations

import io
import sys
import types

_REJECT, _FAIL = 1, 3


def _score(source: str, *files: str) -> float | str:
    """The number that the checker prints last, or else what went wrong."""
    printed = io.BytesIO()
    stdout = sys.stdout = io.TextIOWrapper(printed, "utf-8", "replace", write_through=True)
    sys.stderr = io.StringIO()
    sys.argv = ["checker.py", *files]
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    try:
        try:
            exec(compile(source, "checker.py", "exec"), vars(module))
        except SystemExit as stop:
            if stop.code:
                raise
        stdout.flush()
        lines = printed.getvalue().strip().splitlines()
        return float(lines[-1]) if lines else "it printed nothing"
    except BaseException as error:
        return ascii(error)[:300]
    finally:
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__


def check(source: str) -> None:
    given, output, answer = sys.argv[1:]
    score = _score(source, given, answer, output)
    if score in (1, 100):
        sys.exit(0)
    if not isinstance(score, str):
        print(f"the checker printed {score:g}", file=sys.stderr)
        sys.exit(_REJECT)
    # Many of these checkers crash on an output of the wrong form. The output is to blame only
    # if the answer itself passes.
    if _score(source, given, answer, answer) in (1, 100):
        print(f"the checker could not read the output: {score}", file=sys.stderr)
        sys.exit(_REJECT)
    print(f"it does not accept the answer itself, and on the output: {score}", file=sys.stderr)
    sys.exit(_FAIL)
