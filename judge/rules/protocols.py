"""What a checker or an interactor means by its exit code, its standard error and its files.

Its standard error may quote the solution. So the exit code comes first, and words only choose
among the meanings of that code. Where the solution may have supplied them, the meaning that is
worse for the solution counts, and that is never a failure of the jury.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

ACCEPT_STATUS = {"icpc": 42, "testlib": 0}
ICPC_REJECT = 43
TESTLIB_POINTS = 7
NEXT_PASS = "nextpass.in"
SCORE_FILES = ("score.txt", "score_multiplier.txt")
THREAD_DIED = "had a thread that died of an uncaught exception"

_TESTLIB_REJECT = (1, 2, 4, 8)
_TESTLIB_FAIL = 3
_TESTSYS_BASE = 50
_PARTIAL = re.compile(rb"partially correct \((\d{1,9})\)")
_NUMBER = rb"[-+]?(?:\d{1,40}(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d\d?)?(?!\S)"
_POINTS = re.compile(rb"points (?:points_info=(\S*)|(%s))" % _NUMBER)
_OK = re.compile(rb"^ok ", re.MULTILINE)
_FAIL = re.compile(rb"^FAIL ", re.MULTILINE)
_REJECTION = re.compile(rb"^(?:wrong answer|wrong output format|unexpected eof) ", re.MULTILINE)

# These two are compiled only when they are needed, since that is slow.
# After these the program goes on, and may exit as if all were well.
_THREAD_DEATH = (
    rb"(?:Exception in thread |Process \w+-\d)[^\n]{0,200}:\nTraceback"  # Python
    rb"|[Ee]xception (?:ignored )?in thread started by"  # Python's _thread
    rb'|Exception in thread "[^"\n]{0,200}" '  # the JVM
    rb"(?:[\w.$]{0,200}?(?:Error|Exception)|[^\n]{1,300}\n\tat )"
    rb"|terminated with exception \(report_on_exception is true\)"  # Ruby
    rb"|thread '(?!main')[^'\n]{0,200}' (?:\(\d+\) )?panicked at"  # Rust
    rb"|#PID<[\d.]+> raised an exception"  # Elixir
)
# After these a runtime exits with 1 or 2, which testlib would read as a wrong answer.
_CRASH = (
    rb"(?m)Traceback \(most recent call last\):\n"  # Python
    rb"|^Error: (?:Could not find or load main class|Main method not found)"  # the JVM
    rb"|:\d{1,9}:in [`']"  # Ruby
    rb"|^    at [^\n]{0,300}:\d+:\d+\)?$|^Node\.js v\d+"  # JavaScript
    rb"|goroutine \d+ \["  # Go
    rb"|Unhandled Exception:"  # C#
    rb"|\*\* \([\w.]+Error\)"  # Elixir
    rb"|@\S{1,200}\.d\(\d+\):"  # D
    rb"|^main\.bin: "  # Haskell
)
_FRAME = rb'(?:%s)(?:", line \d+|:\d+(?::in |:\d+|\)))'
# A crash in these languages either names the program's own file, or is a signal.
_NAMES_ITS_FILE = (".py", ".py3", ".pypy", ".rb", ".c", ".cc", ".cpp")
_MOST_LOOKUPS = 8


class JuryFailed(Exception):
    """The program is not to be believed. The text is a phrase whose subject is the program."""


class Outcome(NamedTuple):
    accepted: bool
    fraction: float | None = None
    points: float | None = None

    @property
    def scored(self) -> bool:
        return self.fraction is not None or self.points is not None


class Printed(NamedTuple):
    """What the solution printed."""

    chunks: Callable[[], Iterable[bytes]]
    whole: bool = True
    """False for a conversation, of which only the end may be known."""

    def holds(self, phrase: bytes) -> bool:
        """Blind to spacing and letter case, which a checker may change when it quotes."""
        wanted, carried = _squeezed(phrase), b""
        for chunk in self.chunks():
            text = carried + _squeezed(chunk)
            if wanted in text:
                return True
            carried = text[-len(wanted) :]
        return False

    def holds_all(self, phrases: Iterable[bytes]) -> bool:
        distinct = list(dict.fromkeys(phrases))
        return all(map(self.holds, {*distinct[:_MOST_LOOKUPS], *distinct[-_MOST_LOOKUPS:]}))


class Ended(NamedTuple):
    """How a checker or an interactor ended."""

    status: int
    stderr: bytes
    files: Sequence[str]
    """The names of its source files, the entry point first."""


def thread_died(stderr: bytes) -> bool:
    """Whether a runtime reported an uncaught exception that did not end the program."""
    return bool(re.search(_THREAD_DEATH, stderr))


def read_icpc(ended: Ended, printed: Printed, feedback: Mapping[str, bytes]) -> Outcome | None:
    """None if the exit code means nothing. `feedback` holds the start of each file, by name."""
    if ended.status not in (ACCEPT_STATUS["icpc"], ICPC_REJECT):
        return None
    doubtful = _check_threads(ended, printed)
    if ended.status == ICPC_REJECT and NEXT_PASS in feedback:
        raise JuryFailed("gave a next pass after rejecting")
    if ended.status == ICPC_REJECT or doubtful:
        return Outcome(False)
    points, fraction = (
        _score(feedback[name], highest) if name in feedback else None
        for name, highest in zip(SCORE_FILES, (math.inf, 1))
    )
    if points is not None and fraction is not None:
        raise JuryFailed("gave both score.txt and score_multiplier.txt")
    return Outcome(True, fraction, points)


def read_testlib(ended: Ended, printed: Printed) -> Outcome | None:
    """None if the exit code means a failure, or nothing.

    `_pc(N)` writes `partially correct (N)` and exits with N, so it can look like any other
    result. The checker's own words may come before testlib's, even on the same line.
    """
    status, stderr, _ = ended
    if status < 0:
        return None
    if status in _TESTLIB_REJECT and _crashed(ended, printed):
        raise JuryFailed("died of an uncaught exception")
    if _check_threads(ended, printed):
        return Outcome(False)
    if status == ACCEPT_STATUS["testlib"]:
        return _accepted(stderr, printed)
    if status == TESTLIB_POINTS:
        return _points(stderr, printed)
    phrase = b"partially correct (%d)" % status
    if status in _TESTLIB_REJECT:
        partial = phrase in stderr and not _REJECTION.search(stderr) and not printed.holds(phrase)
        return _share(status) if partial else Outcome(False)
    if status == _TESTLIB_FAIL and phrase in stderr:
        if _FAIL.search(stderr) and not printed.holds(b"FAIL"):
            return None
        return Outcome(False) if printed.holds(phrase) else _share(status)
    if status == _TESTLIB_FAIL:
        return None
    # Built with -DTESTSYS, testlib adds 50 to the exit code. Other checkers may use any.
    claims = [
        claim
        for claim in _PARTIAL.finditer(stderr)
        if int(claim[1]) in (status, status - _TESTSYS_BASE) or claim.start() == 0
    ]
    own = [claim for claim in claims[:_MOST_LOOKUPS] if not printed.holds(claim[0])]
    if own or (phrase in stderr and status <= 100):
        return _share(min(int(claim[1]) for claim in own or claims))
    return None


def _accepted(stderr: bytes, printed: Printed) -> Outcome:
    """Exit code 0, which is also that of `_pc(0)`."""
    ok = _OK.search(stderr)
    shares = []
    for claim in _PARTIAL.finditer(stderr):
        percent, after_ok = int(claim[1]), ok is not None and ok.start() < claim.start()
        if percent == 0:
            on_ok_line = _OK.match(stderr, stderr.rfind(b"\n", 0, claim.start()) + 1)
            if not (on_ok_line and printed.holds(claim[0]) and not printed.holds(b"ok")):
                return _share(0)
        elif _starts_line(claim) and not after_ok:  # a checker written without testlib.h
            shares.append((percent, claim[0]))
    if not shares or (min(shares)[0] > 100 and printed.holds(min(shares)[1])):
        return Outcome(True)
    return _share(min(shares)[0])


def _points(stderr: bytes, printed: Printed) -> Outcome:
    """Exit code 7: `quitp`, `quitpi` or `_pc(7)`."""
    claims = sorted([*_POINTS.finditer(stderr), *_PARTIAL.finditer(stderr)], key=re.Match.start)
    # testlib's words start a line, unless the checker left one unfinished.
    leading = list(filter(_starts_line, claims))
    if leading and not printed.holds(leading[-1][0].split()[0]):
        rivals = [] if printed.whole else list(filter(_is_valid, leading))
        return min(map(_awarded, [leading[-1], *rivals]), key=_size)
    own = [c for c in claims[:_MOST_LOOKUPS] if not printed.holds(c[0].partition(b"=")[0])]
    possible = [_awarded(claim) for claim in (*own, *filter(_is_valid, claims))]
    # A checker written without testlib.h may give the bare number.
    first_word = (stderr[:100].split() or [b""])[0]
    if not possible or (not own and re.fullmatch(_NUMBER, first_word)):
        possible.append(_outright(first_word))
    return min(possible, key=_size)


def _awarded(claim: re.Match[bytes]) -> Outcome:
    return _share(int(claim[1])) if claim.re is _PARTIAL else _outright(claim[1] or claim[2] or b"")


def _is_valid(claim: re.Match[bytes]) -> bool:
    try:
        _awarded(claim)
    except JuryFailed:
        return False
    return True


def _size(outcome: Outcome) -> float:
    return outcome.points or 100 * (outcome.fraction or 0)


def _share(percent: int) -> Outcome:
    return Outcome(percent > 0, fraction=_score(b"%d" % percent, 100) / 100)


def _outright(word: bytes) -> Outcome:
    points = _score(word)
    return Outcome(points > 0, points=points)


def _score(word: bytes, highest: float = math.inf) -> float:
    try:
        value = float(word)
    except ValueError:
        value = math.nan
    if not math.isfinite(value) or (highest < math.inf and not 0 <= value <= highest):
        shown = word[:40].decode(errors="surrogateescape").strip()
        raise JuryFailed(f"gave the invalid score '{shown}'")
    return value


def _starts_line(found: re.Match[bytes]) -> bool:
    return found.start() == 0 or found.string[found.start() - 1] == ord("\n")


def _squeezed(text: bytes) -> bytes:
    return text.translate(None, b" \t\n\r\v\f").lower()


def _own_frames(ended: Ended) -> list[bytes]:
    """The places in the program's own files that a stack trace names."""
    names = (name.rpartition("/")[2].encode(errors="surrogateescape") for name in ended.files)
    return re.findall(_FRAME % b"|".join(map(re.escape, names)), ended.stderr, re.IGNORECASE)


def _crashed(ended: Ended, printed: Printed) -> bool:
    """Whether there is a stack trace with some part that the solution did not print."""
    marks = re.findall(_CRASH, ended.stderr)
    if not marks:
        return False
    if not printed.whole and ended.files[0].endswith(_NAMES_ITS_FILE):
        marks = []
    return not printed.holds_all([*marks, *_own_frames(ended)])


def _check_threads(ended: Ended, printed: Printed) -> bool:
    """Raises if a thread died. True if that cannot be told from what the solution printed."""
    marks = re.findall(_THREAD_DEATH, ended.stderr)
    if not marks:
        return False
    frames = _own_frames(ended)
    if not printed.holds_all([*marks, *frames]):
        raise JuryFailed(THREAD_DIED)
    return bool(frames)
