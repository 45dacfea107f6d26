"""How the format's four verdicts map to ours, and what its folders of submissions expect."""

from typing import NamedTuple

from judge.model.verdict import Verdict, either

# The format has no word for memory or output. Its judges make too much memory a crash, and
# too much output a crash or a wrong answer.
MEANINGS = {
    "AC": frozenset({Verdict.AC}),
    "WA": frozenset({Verdict.WA, Verdict.OLE}),
    "TLE": frozenset({Verdict.TLE}),
    "RTE": frozenset({Verdict.RE, Verdict.MLE, Verdict.OLE}),
}


class Demand(NamedTuple):
    """The verdicts that a folder of submissions permits, and those of which it requires one."""

    permitted: tuple[str, ...] = tuple(MEANINGS)
    required: tuple[str, ...] = ()


FOLDERS = {
    "accepted": Demand(("AC",)),
    "partially_accepted": Demand(),
    "wrong_answer": Demand(("AC", "WA"), ("WA",)),
    "time_limit_exceeded": Demand(("AC", "TLE"), ("TLE",)),
    "run_time_error": Demand(("AC", "RTE"), ("RTE",)),
    "brute_force": Demand(("AC", "TLE", "RTE"), ("TLE", "RTE")),
    "rejected": Demand(required=("WA", "TLE", "RTE")),
}
LEGACY_FOLDERS = FOLDERS | {
    "time_limit_exceeded": Demand(("AC", "WA", "TLE"), ("TLE",)),
    "run_time_error": Demand(required=("RTE",)),
}


def meaning(words: tuple[str, ...]) -> frozenset[Verdict]:
    return frozenset(verdict for word in words for verdict in MEANINGS[word])


def wording(verdicts: frozenset[Verdict]) -> str:
    """The verdicts as text, leaving out MLE and OLE where RE or WA implies them."""
    implied = {Verdict.MLE, Verdict.OLE} if verdicts & {Verdict.RE, Verdict.WA} else set()
    return either(verdicts - implied)
