"""What a checker or an interactor means by its exit code, its standard error and its files.

Its standard error may quote the solution. So a program that uses testlib.h is asked for testlib's
report file, which no quote can change. For any other the exit code comes first, and words only
choose among the meanings of that code. Where the solution may have supplied them, the meaning
that is worse for the solution counts.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

ACCEPT_STATUS = {"icpc": 42, "testlib": 0, "cms": 0}
ICPC_REJECT = 43
TESTLIB_POINTS = 7
NEXT_PASS = "nextpass.in"
SCORE_FILES = ("score.txt", "score_multiplier.txt")
REPORT_FLAG = "-appes"
"""After the name of testlib's report file, it asks for the result as well as the message."""
THREAD_DIED = "had a thread that died of an uncaught exception"

_CMS_FAIL = b"Judge Failure"
_CMS_TEXTS = {
    b"translate:success": b"Output is correct",
    b"translate:partial": b"Output is partially correct",
    b"translate:wrong": b"Output isn't correct",
}
_TESTLIB_REJECT = (1, 2, 4, 8)
_TESTLIB_FAIL = 3
_TESTSYS_BASE = 50
_PARTIAL = re.compile(rb"partially correct \((\d{1,9})\)")
_NUMBER = rb"[-+]?(?:\d{1,40}(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d\d?)?(?!\S)"
_POINTS = re.compile(rb"points (?:points_info=(\S*)|(%s))" % _NUMBER)
_FAIL = re.compile(rb"^FAIL ", re.MULTILINE)
_REJECTION = re.compile(rb"^(?:wrong answer|wrong output format|unexpected eof) ", re.MULTILINE)

# The rest are compiled only when they are needed, since that is slow.
_REGISTERS = rb"\bregister(?:TestlibCmd|Interaction)\s*\(\s*([A-Za-z_]\w*)\s*,"
_INCLUDES_TESTLIB = rb'#\s*include\s*["<][^">\n]*testlib\.h[">]'
# Asked for a report, testlib fails on points that are not from quitp.
_NOT_FOR_REPORTS = rb"\bquitpi\b|\b_points\b|partially correct \("
_REPORT = rb'<result outcome = "([\w-]+)"(?: (?:pctype|points) = "([^"]*)")?>([^<]*)'
_REPORT_WORDS = {
    b"accepted": b"ok",
    b"wrong-answer": b"wrong answer",
    b"presentation-error": b"wrong output format",
    b"unexpected-eof": b"unexpected eof",
    b"partially-correct": b"partially correct (%s)",
    b"points": b"points",
    b"relative-scoring": b"points",
}
_XML_ESCAPES = ((b"&lt;", b"<"), (b"&gt;", b">"), (b"&quot;", b'"'), (b"&amp;", b"&"))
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
    rb"|^Runtime error \d+ at \$"  # Pascal
)
_FRAME = rb'(?:%s)(?:", line \d+|:\d+(?::in |:\d+|\)))'
# A crash in these languages either names the program's own file, or is a signal.
_NAMES_ITS_FILE = (".py", ".py3", ".pypy", ".rb", ".c", ".cc", ".cpp")
_MOST_LOOKUPS = 8
_LONGEST_LINE_BYTES = 256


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
    conversation: bool = False
    whole: bool = True
    """False if only the end of a conversation is known."""

    def may_hold(self, phrase: bytes) -> bool:
        return not self.whole or self.holds(phrase)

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


class Report(NamedTuple):
    """What testlib wrote to its report file."""

    outcome: bytes
    score: bytes
    message: bytes
    """In the words that testlib would have printed."""

    def printed_after(self, stderr: bytes) -> bytes:
        """The program's standard error, as it would have been with no report file."""
        return stderr.replace(b"\nSee file to check exit message\n", b"") + self.message + b"\n"


class Sign(NamedTuple):
    """Something that must be seen in standard error, however much is printed around it."""

    pattern: bytes
    words: tuple[bytes, ...] = (b"",)
    """Each match holds one of these. To look for them is much quicker than to match."""
    after_bytes: int = 2048
    """How much of what follows a match is needed too."""
    overflow: bytes = b""
    """A line that stands for the rest, if there are too many different matches to keep."""


THREAD_DEATH = Sign(
    _THREAD_DEATH, (b"xception", b"Traceback", b"panicked"), overflow=b"[too many threads to keep]"
)
_CRASH_WORDS = b"Traceback|Error|:in |    at |Node.js|goroutine|Unhandled|.d(|main.bin".split(b"|")
_MANY_POINTS = Sign(_POINTS.pattern, (b"points ",), 0, b"[too many different points to keep]")
_MANY_SHARES = Sign(_PARTIAL.pattern, (b"partially",), 0, b"[too many different shares to keep]")
TESTLIB_SIGNS = (
    Sign(_CRASH, tuple(_CRASH_WORDS)),
    Sign(b"(?m)%s|%s" % (_FAIL.pattern, _REJECTION.pattern), (b"FAIL ", b"wrong ", b" eof "), 0),
    _MANY_SHARES,
    _MANY_POINTS,
)
"""What `read_testlib` looks for."""


def thread_died(stderr: bytes) -> bool:
    """Whether a runtime reported an uncaught exception that did not end the program."""
    return bool(re.search(_THREAD_DEATH, stderr))


def takes_report_file(files: Mapping[str, bytes], args: Sequence[str]) -> bool:
    """Whether a program surely leaves its arguments and its result to testlib.h.

    Only then can it be given two more arguments without a change in what it does.
    """
    if len(args) % 2 or not set(args[::2]) <= {"--testset", "--group"}:
        return False
    headers = [name for name in files if name.rpartition("/")[2] == "testlib.h"]
    if not all(b"appesMode" in files[name] for name in headers):
        return False
    own = b"\n".join(content for name, content in files.items() if name not in headers)
    registers = re.search(_INCLUDES_TESTLIB, own) and re.search(_REGISTERS, own)
    if not registers or re.search(_NOT_FOR_REPORTS, own):
        return False
    # The count of arguments is named where main takes it and where testlib gets it.
    return len(re.findall(rb"\b%s\b" % registers[1], own)) == 2


def parse_report(content: bytes) -> Report | None:
    """None if it holds no result. Its message is escaped, so a quote cannot pass for one."""
    found = re.findall(_REPORT, content)
    if not found:
        return None
    outcome, score, message = found[-1]
    for escape, character in _XML_ESCAPES:
        message = message.replace(escape, character)
    words = _REPORT_WORDS.get(outcome, b"FAIL").replace(b"%s", score)
    return Report(outcome, score, words + b" " + message)


def read_report(status: int, report: Report) -> Outcome | None:
    """None if the report tells of a failure, or the program did not end as testlib ends it."""
    if status < 0 or report.outcome not in _REPORT_WORDS:
        return None
    if report.outcome == b"accepted":
        return Outcome(True) if status == ACCEPT_STATUS["testlib"] else None
    if report.outcome == b"partially-correct":
        return _share(int(_score(report.score, 100)))
    if _REPORT_WORDS[report.outcome] == b"points":
        return _outright(report.score)
    return Outcome(False)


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


def read_cms(ended: Ended, printed: Printed, stdout: bytes) -> Outcome | None:
    """None unless it exited with 0. The score is the first line of `stdout`, and may be above 1."""
    if ended.status != ACCEPT_STATUS["cms"]:
        return None
    message = ended.stderr.partition(b"\n")[0].strip()
    # The testlib.h of CMS tasks reports its own failure as a score of 0.
    if message.startswith(_CMS_FAIL):
        raise JuryFailed("reported a failure of its own")
    if re.search(rb"[\x00-\x08\x0a-\x1f\x7f]", message):
        raise JuryFailed("put a control character in its message, which CMS refuses")
    if not (line := stdout.partition(b"\n")[0].strip()):
        raise JuryFailed("printed no score; the cms protocol wants 0 to 1 on standard output")
    share = _score(line)
    if _check_threads(ended, printed) or share <= 0:
        return Outcome(False)
    return Outcome(True, fraction=None if share == 1 else share)


def cms_message(stderr: bytes) -> bytes:
    """Its standard error, with the stock text that the first line may ask for."""
    first, newline, rest = stderr.partition(b"\n")
    return _CMS_TEXTS.get(first.strip(), first) + newline + rest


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
    lost_points = status == TESTLIB_POINTS and _MANY_POINTS.overflow in stderr
    if status not in _TESTLIB_REJECT and (lost_points or _MANY_SHARES.overflow in stderr):
        raise JuryFailed("printed too many different scores to tell which is its own")
    if status == ACCEPT_STATUS["testlib"]:
        return _accepted(stderr, printed)
    if status == TESTLIB_POINTS:
        return _points(stderr, printed)
    phrase = b"partially correct (%d)" % status
    if status in _TESTLIB_REJECT:
        if phrase not in stderr or _REJECTION.search(stderr) or printed.may_hold(phrase):
            return Outcome(False)
        return _share(status)
    if status == _TESTLIB_FAIL and phrase in stderr:
        if _FAIL.search(stderr) and not printed.holds(b"FAIL"):
            return None
        return Outcome(False) if printed.may_hold(phrase) else _share(status)
    if status == _TESTLIB_FAIL:
        return None
    # Built with -DTESTSYS, testlib adds 50 to the exit code. Other checkers may use any.
    claims = [
        claim
        for claim in _PARTIAL.finditer(stderr)
        if int(claim[1]) in (status, status - _TESTSYS_BASE) or claim.start() == 0
    ]
    own = [claim for claim in claims[:_MOST_LOOKUPS] if not printed.may_hold(claim[0])]
    fitting = any(int(claim[1]) in (status, status - _TESTSYS_BASE) for claim in claims)
    if own or (phrase in stderr and status <= 100) or (fitting and not printed.whole):
        return _share(min(int(claim[1]) for claim in own or claims))
    return None


def _accepted(stderr: bytes, printed: Printed) -> Outcome:
    """Exit code 0, which is also that of `_pc(0)`."""
    shares = set()
    for claim in _PARTIAL.finditer(stderr):
        before = stderr[max(claim.start() - _LONGEST_LINE_BYTES, 0) : claim.start()]
        shares.add((int(claim[1]), claim[0], before.rpartition(b"\n")[2].startswith(b"ok ")))
    distinct = sorted(shares)
    if len(distinct) > _MOST_LOOKUPS:
        return _share(min(distinct[0][0], 100))
    for percent, phrase, on_ok_line in distinct:
        # The lowest counts, unless it is surely a quote in the program's own acceptance.
        quoted = on_ok_line and printed.holds(phrase) and not printed.may_hold(b"ok")
        if not quoted and not (percent > 100 and printed.may_hold(phrase)):
            return _share(percent)
    return Outcome(True)


def _points(stderr: bytes, printed: Printed) -> Outcome:
    """Exit code 7: `quitp`, `quitpi` or `_pc(7)`."""
    claims = sorted([*_POINTS.finditer(stderr), *_PARTIAL.finditer(stderr)], key=re.Match.start)
    # testlib's words start a line, unless the checker left one unfinished.
    leading = list(filter(_starts_line, claims))
    if leading and not printed.may_hold(leading[-1][0].split()[0]):
        rivals = list(filter(_is_valid, leading)) if printed.conversation else []
        return min(map(_awarded, [leading[-1], *rivals]), key=_size)
    own = [c for c in claims[:_MOST_LOOKUPS] if not printed.may_hold(c[0].partition(b"=")[0])]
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
    if printed.conversation and ended.files[0].endswith(_NAMES_ITS_FILE):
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
    too_many = len(set(marks)) > 2 * _MOST_LOOKUPS or THREAD_DEATH.overflow in ended.stderr
    return bool(frames) or too_many
