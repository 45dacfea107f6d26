"""The languages that packages use and that have no built-in row.

Naming one makes its solution a visible SKIP, and a row of that name in judge.yaml makes it run.
"""

from collections.abc import Mapping
from pathlib import PurePosixPath

from judge.languages import Language, language_of

_OTHER_ENDINGS = {
    "ada": ".adb .ads",
    "algol68": ".a68",
    "apl": ".apl",
    "cobol": ".cob",
    "crystal": ".cr",
    "dart": ".dart",
    "erlang": ".erl",
    "forth": ".fth .4th .forth .frt",
    "fortran": ".f90",
    "fsharp": ".fs",
    "gerbil": ".ss",
    "julia": ".jl",
    "lisp": ".lisp .cl",
    "lua": ".lua",
    "modula2": ".mod .def",
    "nim": ".nim",
    "objectivec": ".m",
    "ocaml": ".ml",
    "odin": ".odin",
    "perl": ".pm",
    "php": ".php",
    "prolog": ".pl",
    "python2": ".py2",
    "racket": ".rkt",
    "scala": ".scala",
    "simula": ".sim",
    "smalltalk": ".st",
    "snobol": ".sno",
    "swift": ".swift",
    "typescript": ".ts",
    "visualbasic": ".vb",
    "zig": ".zig",
}
_OTHERS = {ending: name for name, endings in _OTHER_ENDINGS.items() for ending in endings.split()}


def any_language_of(name: str, languages: Mapping[str, Language]) -> str | None:
    """The language of a file's ending, whether or not it has a row."""
    return language_of(name, languages) or _OTHERS.get(PurePosixPath(name).suffix)
