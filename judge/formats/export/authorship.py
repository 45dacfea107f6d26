"""A problem's author, source and license, as the keys of a package's problem.yaml."""

import re

from judge.model.problem import Problem

_LICENSES = ("unknown", "public domain", "cc0", "cc by", "cc by-sa", "educational", "permission")


def authorship(problem: Problem, notes: list[str], *, legacy: bool) -> dict[str, object]:
    keys: dict[str, object] = {}
    if problem.author:
        authors = [name.strip() for name in problem.author.split(",")]
        keys |= {"author": problem.author} if legacy else {"credits": {"authors": authors}}
    if problem.source:
        keys["source"] = problem.source
    if not problem.license:
        return keys
    known = next((each for each in _LICENSES if _key(each) == _key(problem.license)), None)
    if known is None:
        notes.append(
            f"the license '{problem.license}' is left out: the format knows only "
            + ", ".join(_LICENSES[1:])
        )
    elif not keys and known not in _LICENSES[:2]:
        notes.append("the license is left out: the format needs an author or a source with it")
    else:
        keys["license"] = known
    return keys


def _key(license: str) -> str:
    """A license's name without its version and punctuation, as in `ccbysa` for `CC-BY-SA-4.0`."""
    return re.sub(r"\d\.\d|[\W_]", "", license.lower())
