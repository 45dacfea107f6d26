"""Reading the kind of task, the checker and the validators from problem.yaml."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from judge.errors import InvalidInput, Place, suggest
from judge.formats.named_files import with_named_files
from judge.formats.programs.function import stated_function
from judge.formats.programs.read import read_program
from judge.formats.programs.testlib import only_records
from judge.formats.yaml import values
from judge.formats.yaml.nodes import Items, Node, Scalar
from judge.languages import Language, language_of
from judge.model.constants import Constants
from judge.model.program import Program
from judge.model.task import (
    PROTOCOLS,
    Batch,
    Communication,
    Comparison,
    Interactive,
    Judging,
    JuryProgram,
    MultiPass,
    OutputOnly,
    Protocol,
    TwoSteps,
)

_Mode = Literal["tokens", "lines", "exact", "white-diff"]
_MODES: tuple[_Mode, ...] = ("tokens", "lines", "exact", "white-diff")
_STREAMS: tuple[Literal["fifo", "std"], ...] = ("fifo", "std")
_JURY_KEYS = ("program", "protocol", "args", "limits")
_KIND_KEYS = ("interactor", "manager", "passes", "two_steps", "output_only", "files", "function")
MAX_PROCESSES = 64
_TOLERANCES = ("absolute_tolerance", "relative_tolerance")


def read_judging(
    given: Mapping[str, Node], folder: Path, languages: Mapping[str, Language], constants: Constants
) -> Judging:
    def jury(node: Node, what: str) -> JuryProgram:
        return _jury_program(node, what, folder, languages, constants)

    interactor = jury(given["interactor"], "interactor") if "interactor" in given else None
    if interactor:
        check_interactor(interactor, given["interactor"].place)
    checkers: tuple[Comparison | JuryProgram, ...] = (Comparison(),)
    # In other languages an interactor has no testlib.h, and rejects by its exit code alone.
    if interactor and not (interactor.program.language == "cpp" and only_records(interactor)):
        checkers = ()
    if (node := given.get("checker")) is not None:
        if interactor and interactor.protocol == "icpc":
            cause = "an icpc interactor gives the verdict itself, so the checker would never run"
            raise InvalidInput(cause, "remove the checker", node.place)
        names_program = isinstance(node, dict) and ("program" in node or "protocol" in node)
        if names_program or (isinstance(node, Scalar) and language_of(node, languages)):
            checkers = (jury(node, "checker"),)
        else:
            checkers = (_comparison(node, constants),)
    validators = read_validators(given.get("validators"), folder, languages, constants)
    passes = values.integer(given["passes"], "passes", 1, 100) if "passes" in given else 1
    if not values.is_blank(given.get("manager")):
        _require_only_kind("manager", given)
        task = _communication(given["manager"], folder, languages, constants)
        if "checker" in given:
            return Judging(checkers, replace(task, checked=True), validators)
        return Judging((), task, validators)
    for kind in (TwoSteps(), OutputOnly()):
        if kind.key in given and values.flag(given[kind.key], kind.key):
            _require_only_kind(kind.key, given)
            return Judging(checkers, kind, validators)
    leader = interactor or checkers[0]
    if passes > 1 and not (isinstance(leader, JuryProgram) and leader.protocol == "icpc"):
        fix = "add a checker or an interactor with `protocol: icpc`, which writes nextpass.in"
        raise InvalidInput("nothing here can ask for a second pass", fix, given["passes"].place)
    if interactor:
        return Judging(checkers, Interactive(interactor, passes), validators)
    return Judging(checkers, MultiPass(passes) if passes > 1 else Batch(), validators)


def check_interactor(interactor: JuryProgram, place: Place | None = None) -> None:
    if interactor.protocol == "cms":
        fix = "write `manager: {program: FILE, streams: std}` in problem.yaml instead"
        raise InvalidInput(
            "in CMS, a solution talks to a manager, not to an interactor", fix, place
        )


def _require_only_kind(key: str, given: Mapping[str, Node]) -> None:
    for other in _KIND_KEYS:
        if other == key or values.is_blank(given.get(other)):
            continue
        if other not in ("two_steps", "output_only") or values.flag(given[other], other):
            raise InvalidInput(f"`{key}` cannot go with `{other}`", "remove one", given[key].place)


def _communication(
    node: Node, folder: Path, languages: Mapping[str, Language], constants: Constants
) -> Communication:
    keys = (*_JURY_KEYS, "processes", "streams")
    given = {"program": node} if isinstance(node, Scalar) else values.mapping(node, "manager", keys)
    if "program" not in given:
        raise InvalidInput("the manager needs a program", "write {program: FILE}", node.place)
    if "protocol" in given:
        values.choice(given["protocol"], "protocol of a manager", ("cms",))
    task = Communication(_program_of(given, "cms", node.place, folder, languages, constants))
    if "processes" in given:
        count = values.integer(given["processes"], "processes", 1, MAX_PROCESSES)
        task = replace(task, processes=count)
    if "streams" in given:
        task = replace(task, streams=values.choice(given["streams"], "streams", _STREAMS))
    return task


def read_validators(
    node: Node | None, folder: Path, languages: Mapping[str, Language], constants: Constants
) -> tuple[JuryProgram, ...]:
    """One validator, or a list of them."""
    listed = [] if node is None else node if isinstance(node, Items) else [node]
    return tuple(_jury_program(each, "validator", folder, languages, constants) for each in listed)


def program_in(
    folder: Path,
    name: str,
    place: Place | None,
    languages: Mapping[str, Language],
    arguments: Collection[str] = (),
) -> Program:
    if not os.path.isfile(folder / name):
        programs = sorted(file for file in os.listdir(folder) if language_of(file, languages))
        fix = suggest(name, programs) if programs else "name a source file in the problem's folder"
        raise InvalidInput(f"there is no program '{name}' in {Place(folder)}", fix, place)
    return read_program(folder / name, languages, jury=True, arguments=arguments)


def _jury_program(
    node: Node, what: str, folder: Path, languages: Mapping[str, Language], constants: Constants
) -> JuryProgram:
    given = (
        {"program": node} if isinstance(node, Scalar) else values.mapping(node, what, _JURY_KEYS)
    )
    if "program" not in given or "protocol" not in given:
        # The protocols read the same exit codes differently, so none can be a default.
        fix = (
            f"write {{program: {given.get('program', 'FILE')}, protocol: testlib}}, or icpc or cms"
        )
        raise InvalidInput(f"the {what} needs a program and a protocol", fix, node.place)
    protocol = values.choice(given["protocol"], "protocol", PROTOCOLS)
    return _program_of(given, protocol, node.place, folder, languages, constants)


def _program_of(
    given: Mapping[str, Node],
    protocol: Protocol,
    place: Place | None,
    folder: Path,
    languages: Mapping[str, Language],
    constants: Constants,
) -> JuryProgram:
    name = values.scalar(given["program"], "program")
    args = values.command(given["args"], "args") if "args" in given else ()
    args = constants.fill_words(args, place)
    program = constants.fill_program(program_in(folder, name, name.place, languages, args))
    jury = JuryProgram(program, protocol, args)
    return replace(jury, limits=values.limits(given.get("limits"), jury.limits))


def _comparison(node: Node, constants: Constants) -> Comparison:
    keys = ("mode", "ignore_case", "tolerance", *_TOLERANCES, "program")
    given = {"mode": node} if isinstance(node, Scalar) else values.mapping(node, "checker", keys)
    mode = values.choice(given["mode"], "checker", _MODES) if "mode" in given else "tokens"
    absolute, relative = (
        None
        if (each := given.get(key, given.get("tolerance"))) is None
        else values.number(_named(each, constants), "tolerance", 0)
        for key in _TOLERANCES
    )
    ignore_case = "ignore_case" in given and values.flag(given["ignore_case"], "ignore_case")
    return Comparison(mode, ignore_case, absolute, relative)


def _named(node: Node, constants: Constants) -> Node:
    """The value of the constant that the node names, or else the node."""
    if isinstance(node, Scalar) and node in constants.values and node.place:
        return Scalar.at(constants.values[node], node.place)
    return node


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
    task = stated_function(name)
    _check_function(name, judging)
    return replace(judging.comparing(mode="value"), task=task)


def _check_function(name: Scalar, judging: Judging) -> None:
    if other := judging.task.key:
        raise InvalidInput(f"`function` cannot go with `{other}`", "remove one", name.place)
    if any(isinstance(each, Comparison) and each.mode != "tokens" for each in judging.checkers):
        cause = "a returned value is compared as a value, not as text"
        raise InvalidInput(cause, "remove the checker's mode", name.place)
