"""Reading `function:` and `files:`, which replace a solution's standard input and output."""

import keyword
from collections.abc import Mapping

from msgspec.structs import replace

from judge.errors import InvalidInput
from judge.formats.named_files import with_named_files
from judge.formats.yaml import values
from judge.formats.yaml.nodes import Node, Scalar
from judge.model.problem import Comparison, Judging
from judge.text import clip


def with_kind(judging: Judging, given: Mapping[str, Node]) -> Judging:
    """The way of judging, with what `given` says under `function` and `files`."""
    if not values.is_blank(given.get("files")):
        files = values.mapping(given["files"], "files", ("input", "output"))
        names = {key: values.scalar(n, key) for key, n in files.items() if not values.is_blank(n)}
        place = given["files"].place
        judging = with_named_files(judging, names.get("input"), names.get("output"), place)
    if values.is_blank(given.get("function")):
        return judging
    name = values.scalar(given["function"], "function")
    _check_function(name, judging)
    return replace(judging.comparing(mode="value"), function=str(name))


def _check_function(name: Scalar, judging: Judging) -> None:
    if not name.isidentifier() or keyword.iskeyword(name):
        fix = "give the bare name, as in `function: two_sum`, also for a method of class Solution"
        raise InvalidInput(f"'{clip(name, 40)}' is not the name of a function", fix, name.place)
    clashes = {
        "files": judging.input_file or judging.output_file,
        "interactor": judging.interactor,
        "passes": judging.max_passes > 1,
    }
    if other := next((key for key, value in clashes.items() if value), None):
        raise InvalidInput(f"`function` cannot go with `{other}`", "remove one", name.place)
    if any(isinstance(each, Comparison) and each.mode != "tokens" for each in judging.checkers):
        cause = "a returned value is compared as a value, not as text"
        raise InvalidInput(cause, "remove the checker's mode", name.place)
