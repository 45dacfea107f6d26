"""Matching the name that a submission gives to a problem."""

import re
from collections.abc import Collection
from functools import lru_cache

from judge.errors import InvalidInput, suggest
from judge.text import clip


class ProblemNames:
    """The ids of the problems that submissions may name."""

    def __init__(self, problem_ids: Collection[str]) -> None:
        self._ids = frozenset(problem_ids)
        self._by_letters: dict[str, list[str]] = {}
        for known in self._ids:
            self._by_letters.setdefault(_letters(known), []).append(known)
        # A suggestion is slow among thousands of ids, and a wrong name tends to recur.
        self._suggest = lru_cache(256)(lambda word: suggest(word, sorted(problem_ids)))

    def match(self, word: str) -> str:
        """The id of the problem that `word` names.

        Letter case, spaces, `-` and `_` are ignored, since a Java solution of `two-sum` is
        `TwoSum.java`.
        """
        if word in self._ids:
            return word
        if len(alike := self._by_letters.get(_letters(word), [])) == 1:
            return alike[0]
        word = clip(word, 60)
        raise InvalidInput(f"there is no problem '{word}'", self._suggest(word))


def _letters(name: str) -> str:
    return re.sub(r"[-_\s]", "", name.lower())
