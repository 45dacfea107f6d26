"""What a run's standard error and ending say about why it failed."""

import re
import signal

from msgspec.structs import replace

from judge.checking.protocols import THREAD_DEATH, Sign
from judge.execute.builds import Build
from judge.execute.run import Run, Stop
from judge.model.program import MIB

_SANITIZER = Sign(rb"==ERROR: AddressSanitizer|: runtime error: ", (b"Sanitizer", b"runtime error"))
_FAULTS = (signal.SIGSEGV, signal.SIGBUS)
_LARGE_STACK_BYTES = 128 * MIB
"""The memory of a run shows whether it used a stack of this size."""
_STACK_OVERFLOW = (
    rb"has overflowed its stack"  # Rust
    rb"|Sanitizer: stack-overflow"
    rb"|stack level too deep"  # Ruby
    rb"|StackOverflowException|Stack overflow"  # Mono; CPython from 3.14
)
_EXITED_EARLY = b"RuntimeError: the solution exited before the function returned\n"


def signs_for(build: Build, stack_cap_bytes: int | None) -> tuple[Sign, ...]:
    """What must be seen in a program's standard error, however long that is."""
    signs = [THREAD_DEATH]
    if build.language.out_of_memory:
        signs.append(Sign(build.language.out_of_memory.encode()))
    if build.sanitized:
        signs.append(_SANITIZER)
    if stack_cap_bytes is not None:
        signs.append(Sign(_STACK_OVERFLOW, (b"verflow", b"too deep")))
    return tuple(signs)


def diagnosed(build: Build, run: Run, stack_cap_bytes: int | None) -> Run:
    """The run, with the cause of a failure that its exit code does not give."""
    if run.stop is not Stop.FINISHED:
        return run
    if not run.status:
        if build.program.calls_function and run.stdout == b"":  # as after os._exit(0)
            return replace(run, status=1, stderr=b"\n".join([run.stderr, _EXITED_EARLY]).lstrip())
        return run
    if (pattern := build.language.out_of_memory) and re.search(pattern.encode(), run.stderr):
        return replace(run, out_of_heap=True)
    if stack_cap_bytes and run.exceeded is None and _may_have_lacked(stack_cap_bytes, build, run):
        return replace(run, stop=Stop.STACK_CAPPED)
    return run


def _may_have_lacked(cap_bytes: int, build: Build, run: Run) -> bool:
    """The signal for a full stack is that of any bad address, so each of them is in doubt."""
    language = build.language
    if cap_bytes >= run.limits.memory_bytes:
        return False
    if cap_bytes >= _LARGE_STACK_BYTES and run.memory_bytes <= cap_bytes // 2:
        return False
    if any("-stack_size" in word for word in language.compile):  # it brings its own
        return False
    if -run.status in _FAULTS or re.search(_STACK_OVERFLOW, run.stderr):
        return True
    # PyPy measures the depth of recursion by the stack.
    return language.name == "pypy" and b"RecursionError" in run.stderr
