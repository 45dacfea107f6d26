"""What the commands that make their own inputs share: `--spec` and `--save`."""

from pathlib import Path

from msgspec.structs import replace

from judge.cli import judging
from judge.errors import InvalidInput, Place
from judge.formats import values, yamlfile
from judge.formats.foreign import is_package
from judge.formats.native.problem import beside, is_native
from judge.formats.workspace import Workspace
from judge.model.problem import Problem


def with_spec(problem: Problem, spec_file: Path) -> Problem:
    """The file holds the list of input lines, bare or under `input:`."""
    from judge.spec import parse_spec

    node = yamlfile.load(spec_file.absolute())
    if isinstance(node, dict):
        node = values.mapping(node, "a spec file").get("input", node)
    if node is None:
        fix = "list the lines of input, such as '- N: int(1, 100)'"
        raise InvalidInput("this spec is empty", fix, Place(spec_file.absolute()))
    spec = parse_spec(node)
    groups = (replace(g, where=g.where and spec.condition(g.where.text)) for g in problem.groups)
    return replace(problem, spec=spec, groups=tuple(groups))


def can_save(problem: Problem, workspace: Workspace) -> bool:
    native = is_native(problem.folder) or problem.folder.parent.name == "problems"
    return native and not is_package(problem.folder) and not judging.is_example(problem, workspace)


def save_folder(problem: Problem, workspace: Workspace) -> Path:
    if judging.is_example(problem, workspace):
        raise InvalidInput("nothing can be saved to a bundled example", "`judge init` makes a copy")
    if not can_save(problem, workspace):
        fix = "--json prints the whole input and its answer"
        raise InvalidInput(f"{problem.id} is in another format, which has no testcases/", fix)
    return beside(problem.folder, "testcases")
