"""The entry file of a function problem's solution: it calls the function and prints its value.

It runs in the solution's interpreter, which may be an older Python or PyPy. The line that calls is
added at its end, so a warm server may run all of this file before it forks.
"""

import bisect
import builtins
import collections
import contextlib
import copy
import datetime
import decimal
import fractions
import functools
import heapq
import importlib.machinery
import io
import itertools
import json
import math
import operator
import os
import random
import re
import statistics
import string
import sys
import time
import types
import typing

_RECURSION_LIMIT = 50_000
_SHOWN_FRAMES = 50
_CALLING_MODULES = (__name__, "json.encoder", "importlib._bootstrap")
# Where two of these offer one name, the later has it.
_OPENED = (typing, string, re, datetime, collections, heapq, bisect, copy, math, random)
_OPENED_LAST = (statistics, itertools, functools, operator, io, sys, json)


def _offer_library_names() -> None:
    """Adds the usual imports to the built-in names, below every name of the solution's own."""
    offered = {}
    modules = (*_OPENED, *_OPENED_LAST)
    for module in modules:
        public = getattr(module, "__all__", dir(module))
        offered.update({name: getattr(module, name) for name in public if name[0] != "_"})
    offered.update({module.__name__: module for module in (*modules, decimal, fractions, time)})
    for name, value in offered.items():
        vars(builtins).setdefault(name, value)


def _function_in(path: str, name: str) -> typing.Any:
    # Not `__main__`, so that the solution's own trial calls are left out.
    module = sys.modules["__solution__"] = types.ModuleType("__solution__")
    module.__file__ = path
    importlib.machinery.SourceFileLoader(module.__name__, path).exec_module(module)
    if hasattr(getattr(module, "Solution", None), name):
        return getattr(module.Solution(), name)
    if not hasattr(module, name):
        raise NameError(f"there is no function {name}, nor a class Solution with such a method")
    return getattr(module, name)


def _plain(value: typing.Any) -> object:
    if isinstance(value, (fractions.Fraction, decimal.Decimal)):
        return int(value) if value == int(value) else float(value)
    if hasattr(value, "tolist"):  # numpy's arrays and numbers
        return value.tolist()
    raise TypeError(f"the function returned a {type(value).__name__}, which JSON cannot hold")


def _explain(error: BaseException) -> None:
    """Prints the traceback without this file's frames."""
    import traceback

    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__name__", "").startswith(_CALLING_MODULES):
        frames = frames.tb_next
    # To format every frame of an endless recursion would take seconds.
    traceback.print_exception(type(error), error, frames, -_SHOWN_FRAMES, sys.__stderr__)
    if isinstance(error, SystemExit):
        print("RuntimeError: the solution exited before the function returned", file=sys.__stderr__)


def _flush(streams: typing.Iterable[typing.TextIO]) -> None:
    for stream in streams:
        with contextlib.suppress(ValueError, OSError):  # the solution may have closed it
            stream.flush()


def call(file: str, name: str) -> None:
    """Calls the function `name` of a file in this folder, with the arguments on standard input."""
    getattr(sys, "set_int_max_str_digits", int)(0)
    sys.setrecursionlimit(_RECURSION_LIMIT)
    arguments = [json.loads(line) for line in sys.stdin.buffer if line.strip()]
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_plain).encode
    result = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="backslashreplace")
    os.dup2(2, 1)
    streams = sys.stdout, sys.stderr
    status = 0
    try:
        function = _function_in(os.path.join(os.path.dirname(__file__), file), name)
        result.write(encode(function(*arguments)) + "\n")
        result.flush()
    except BaseException as error:
        _flush(streams)
        _explain(error)
        status = 1
    _flush(streams)
    # Nothing that the solution left running or registered can change the outcome now.
    os._exit(status)


_offer_library_names()
