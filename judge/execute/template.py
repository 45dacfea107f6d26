"""A language's command templates, filled in."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence

from judge.execute.toolchain import Toolchain
from judge.languages import Language
from judge.model.program import MIB, Limits

BINARY = "main.bin"
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_RUNTIME_OVERHEAD_MB = 48


def _values(language: Language, limits: Limits, paths: Mapping[str, str]) -> dict[str, str]:
    memory_mb = limits.memory_bytes // MIB
    stack_mb = max(min(memory_mb, 1000), 1)  # the JVM refuses more than 1 GiB
    # Leaves room for the runtime itself, so that it collects garbage before it passes the limit.
    heap_mb = max(memory_mb - _RUNTIME_OVERHEAD_MB, memory_mb // 2, 8)
    return {
        "memory_mb": str(memory_mb),
        "heap_mb": str(heap_mb),
        "start_mb": str(max(heap_mb // 4, 4)),
        "young_mb": str(max(heap_mb // 14, 2)),
        "stack_mb": str(stack_mb),
        "stack_kb": str(stack_mb * 1024),
        "stack_bytes": str(stack_mb * MIB),
        "libraries": ":".join(map(str, language.libraries)),
        "home": os.path.expanduser("~"),
        **paths,
    }


def _fill(word: str, values: Mapping[str, str]) -> str:
    return (
        _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), word)
        if "{" in word
        else word
    )


def fill_argv(
    template: Sequence[str],
    language: Language,
    toolchain: Toolchain,
    limits: Limits,
    paths: Mapping[str, str],
    sources: Iterable[str],
) -> tuple[str, ...]:
    values = _values(language, limits, paths)
    words = [toolchain.programs.get(template[0]) or _fill(template[0], values)]
    for word in template[1:]:
        words += sources if word == "{sources}" else [_fill(word, values)]
    return tuple(words)


def fill_env(
    language: Language, toolchain: Toolchain, limits: Limits, paths: Mapping[str, str], home: str
) -> tuple[str, ...]:
    """The whole environment of a program. Nothing of the judge's own is passed on."""
    values = _values(language, limits, paths)
    env = {"PATH": toolchain.search_path, "LANG": "C.UTF-8", "HOME": home, "TMPDIR": home}
    # Numerical libraries otherwise start a spinning thread for each core.
    env |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    if language.library_variable and language.libraries:
        env[language.library_variable] = values["libraries"]
    env |= {name: _fill(value, values) for name, value in language.env.items()}
    return tuple(f"{name}={value}" for name, value in env.items())
