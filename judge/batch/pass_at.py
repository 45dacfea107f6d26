"""pass@k: the chance that some of k samples for a problem pass, as a mean over the problems."""

from collections.abc import Iterable
from math import comb
from typing import NamedTuple

from judge.model.submissions import PassAt


class SampleCounts(NamedTuple):
    """How the submissions to one problem did."""

    samples: int
    passed: int
    unjudged: int


def pass_at(k: int, problems: Iterable[SampleCounts]) -> PassAt:
    """The unbiased estimate, over the problems that have at least k samples.

    A sample that was not judged may be a failure or a pass, so both are worked out.
    """
    counted = too_few = 0
    least = most = 0.0
    for samples, passed, unjudged in problems:
        if samples < k:
            too_few += 1
            continue
        counted += 1
        least += 1 - comb(samples - passed, k) / comb(samples, k)
        most += 1 - comb(samples - passed - unjudged, k) / comb(samples, k)
    return PassAt(k, least / max(counted, 1), most / max(counted, 1), counted, too_few)
