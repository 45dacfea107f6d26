"""Whether one number is close enough to another."""

import decimal
import re

from judge.model.problem import Comparison

# Python's float() would also take nan, inf and 1_0.
_NUMBER = re.compile(rb"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_INTEGER = re.compile(rb"[-+]?[0-9]+")
_EXACT = decimal.Context(prec=100_000, Emax=400, Emin=-400, traps=[])


def close_enough(expected: bytes, actual: bytes, comparison: Comparison) -> bool:
    if not (_NUMBER.fullmatch(expected) and _NUMBER.fullmatch(actual)):
        return False
    absolute, relative = comparison.absolute_tolerance or 0, comparison.relative_tolerance or 0
    integral = (expected, actual) if comparison.printed_answer else (expected,)
    if comparison.exact_integers and all(map(_INTEGER.fullmatch, integral)):
        absolute = relative = 0
    magnitude = abs(wanted := float(expected))
    if abs(wanted - float(actual)) + magnitude * 1e-15 < max(absolute, relative * magnitude) * 0.99:
        return True
    # On the boundary, binary fractions would reject 0.100001 for 0.1 at 1e-6.
    answer, output, *bounds = (
        _EXACT.create_decimal(text)
        for text in (expected.decode(), actual.decode(), repr(absolute), repr(relative))
    )
    if not (answer.is_finite() and output.is_finite()):
        return False
    allowed = max(bounds[0], _EXACT.multiply(bounds[1], answer.copy_abs()))
    return _EXACT.subtract(answer, output).copy_abs() <= allowed
