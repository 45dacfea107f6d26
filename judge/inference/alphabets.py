"""What a field's strings are made of: letters, a few words, or parts as in 09:30 and C#4."""

import json
import re
import string
from collections.abc import Sequence
from typing import NamedTuple

from judge.inference.facts import Facts
from judge.inference.fields import MOST_WORDS, Field

_MOST_PARTS, _MOST_CHOICES, _LONGEST_NUMBER = 8, 30, 18
_MOST_COMMANDS = 6
_SHORTEST_SECRET = 16
_LOWER = r"lower.?case|small (english |latin )?letters|minuscule|små bokst|строчн|小文字"
_UPPER = r"upper.?case|capital (english |latin )?letters|majuscule|stora bokst|大文字"
_LETTERS = {
    _LOWER: string.ascii_lowercase,
    _UPPER: string.ascii_uppercase,
    r"\bdigits\b": string.digits,
}
_LETTER_RANGE = re.compile(r"\b([aA0])\W{0,3}(?:[-–…]|to|through)\W{0,3}([zZ9])\b")


class Alphabet(NamedTuple):
    """What a field of strings is made of: the first of these that it has."""

    words: Sequence[str] | None
    parts: str | None
    letters: set[str]


def alphabet_of(field: Field, facts: Facts, *, has_length: bool) -> Alphabet:
    """`has_length`: another value gives its length, so it is a row of letters."""
    letters = _letters(field, facts) | ({" "} if field.kind == "text" else set())
    if has_length or field.kind == "text" or field.is_optional:
        return Alphabet(None, None, letters)
    if words := _words(field, facts):
        return Alphabet(words, None, letters)
    if not 0 < len(field.words) <= MOST_WORDS:
        return Alphabet(None, None, letters)
    if parts := _parts(sorted(field.words)):
        return Alphabet(None, parts, letters)
    return Alphabet(sorted(field.words) if _has_markers(field) else None, None, letters)


def _letters(field: Field, facts: Facts) -> set[str]:
    """The field's alphabet, widened to what the statement allows."""
    seen = field.letters - {" "}
    singles = {each for quoted in facts.literals for each in quoted if len(each) == 1}
    ranges = [each for claim in facts.claims for each in _LETTER_RANGE.findall(claim.text)]
    named = {chr(code) for low, high in ranges for code in range(ord(low), ord(high) + 1)}
    for cue, letters in _LETTERS.items():
        named.update(letters if facts.says(cue) else "")
    if facts.says(r"\bletters\b") and not named and len(seen) > _MOST_COMMANDS:
        named = set(string.ascii_letters)
    if seen <= singles and not ranges:
        return field.letters | _quoted_with(seen, facts, single=True)
    classes = map(set, _LETTERS.values())
    return field.letters.union(*(each for each in classes if each <= named and each & seen))


def _words(field: Field, facts: Facts) -> list[str] | None:
    """The words that the field is one of, if it is not free text."""
    words = field.words
    if field.kind != "string" or field.is_optional or not 0 < len(words) <= MOST_WORDS:
        return None
    if _is_secret(field):
        return sorted(words)
    is_quoted = words <= {each for quoted in facts.literals for each in quoted}
    if is_quoted and (
        field.high == 1 or field.seen > len(words) or len(words) > 1 or not field.path
    ):
        return sorted(words | _quoted_with(words, facts, single=field.high == 1))
    if facts.says(f"{_LOWER}|{_UPPER}") and "".join(words).isalpha():
        return None
    is_command = len(words) <= _MOST_COMMANDS and field.seen >= 3 * len(words)
    return sorted(words) if field.high == 1 or (is_command and field.low != field.high) else None


def _is_secret(field: Field) -> bool:
    """Whether it is the fixed first line that an olympiad task's grader demands."""
    is_first_line = field.is_alone and not (field.path or field.visible or field.count)
    is_fixed = len(field.words) == 1 < field.seen and field.low >= _SHORTEST_SECRET
    return is_first_line and is_fixed and not field.letters <= set(string.ascii_letters + "01()")


def _quoted_with(seen: set[str], facts: Facts, *, single: bool) -> set[str]:
    """What the statement quotes in the same sentences."""
    beside = {each for quoted in facts.literals if seen.intersection(quoted) for each in quoted}
    return {each for each in beside if (len(each) == 1) == single and each.split() == [each]}


def _parts(words: list[str]) -> str | None:
    """The parts of a `token`, if every word has text and numbers in the same order."""
    pieces = [re.split(r"([0-9]+)", word) for word in words]
    lengths = {len(each) for each in pieces}
    if len(lengths) > 1 or not 1 < lengths.pop() <= _MOST_PARTS or all(map(str.isdigit, words)):
        return None
    parts = []
    for at, column in enumerate(zip(*pieces, strict=True)):
        choices = sorted(set(column))
        if at % 2 == 0 and len(choices) > _MOST_CHOICES:
            return None
        if at % 2 == 0:
            quoted = ", ".join(json.dumps(each, ensure_ascii=False) for each in choices)
            parts += [f"word({quoted})"] if len(choices) > 1 else [quoted] if choices[0] else []
        elif number := _number(choices):
            parts.append(number)
        else:
            return None
    return ", ".join(parts)


def _number(digits: list[str]) -> str | None:
    widths = {len(each) for each in digits}
    is_padded = any(each.startswith("0") and each != "0" for each in digits)
    if max(widths) > _LONGEST_NUMBER or (is_padded and len(widths) > 1):
        return None
    values = list(map(int, digits))
    padding = f", digits={widths.pop()}" if is_padded else ""
    return f"int({min(values)}, {max(values)}{padding})"


def _has_markers(field: Field) -> bool:
    """Whether signs stand only at the start or the end of its words, as in +cheese."""
    signs = {each for each in field.letters if not each.isalnum()}
    inner = {letter for word in field.words for letter in word[1:-1]}
    return bool(signs and inner) and signs != field.letters and not signs & inner
