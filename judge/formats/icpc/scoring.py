"""The scoring settings under data/, as a score tree."""

import math
from collections.abc import Mapping
from typing import get_args

from judge.errors import InvalidInput, place_of, suggest
from judge.formats.icpc.metadata import Metadata, words
from judge.formats.icpc.programs import IcpcPrograms
from judge.formats.icpc.testdata import LEGACY_SCORING_KEYS, SCORING_KEYS, DataCase, DataFolder
from judge.formats.package import Package
from judge.formats.yaml import values
from judge.formats.yaml.nodes import Node, Scalar
from judge.model.program import Program
from judge.model.score_tree import CaseScore, CheckerScore, Combine, Grader, ScoreGroup, VerdictMode
from judge.text import clip

_FULL_SCORE = 100.0
_GRADER_FLAGS = (
    *get_args(Combine),
    *get_args(VerdictMode),
    "no_errors",
    "ignore_sample",
    "accept_if_any_accepted",
)


class Scoring:
    """The score tree of an ICPC package.

    `root` is the score tree, `shown` are the nodes that reports list, and `names` maps the path
    of a folder under data/ to its node's name.
    """

    def __init__(
        self,
        package: Package,
        metadata: Metadata,
        programs: IcpcPrograms,
        data: DataFolder,
        case_names: Mapping[str, str],
    ) -> None:
        self._package, self._metadata, self._programs = package, metadata, programs
        self._case_names = case_names
        self._grader: Program | None = None
        self.scored = "scoring" in metadata.features
        keys = {key for folder in data.folders() for key in folder.own or ()}
        by_graders = not self.scored or (
            keys.isdisjoint(SCORING_KEYS)
            and (metadata.legacy or not keys.isdisjoint(LEGACY_SCORING_KEYS))
        )
        self.has_verdicts = by_graders
        """Whether the package's own rules give a partial solution the verdict AC."""
        shown = self._shown_folders(data, by_graders)
        self.names = {folder.name: folder.name or "data" for folder in data.folders()}
        for folder in shown:
            short = folder.name.removeprefix("secret/") or "all"
            if short not in self.names.values():
                self.names[folder.name] = short
        self.root = self._graded(data) if by_graders else self._aggregated(data)
        nodes = self.root.by_name()
        self.names = {path: name for path, name in self.names.items() if name in nodes}
        self.shown = [nodes[self.names[folder.name]] for folder in shown]

    def _shown_folders(self, data: DataFolder, by_graders: bool) -> list[DataFolder]:
        if not self.scored:
            return [data]
        shown: list[DataFolder] = []
        for top in data.parts:
            assert isinstance(top, DataFolder)
            groups = _groups(top, by_graders) if top.name == "secret" else []
            shown += groups if len(groups) == len(top.parts) else [top]
        return shown

    def _graded(self, folder: DataFolder) -> ScoreGroup:
        """Build a score group by the legacy rules.

        A pass-fail problem gets the full score if they give AC.
        """
        given = folder.settings
        flags = words(given.get("grader_flags"), "grader_flags")
        grader = None
        if _choice(given, "grading", ("default", "custom")) == "custom":
            grader = Grader(self._grader_program(given["grading"]), tuple(map(str, flags)))
            flags = ()
        for flag in flags:
            if flag not in _GRADER_FLAGS:
                cause = f"the default grader has no flag '{clip(flag, 40)}'"
                raise InvalidInput(cause, suggest(flag, _GRADER_FLAGS), place_of(flag))
        combine: Combine = "sum"
        verdict_mode: VerdictMode = "worst_error"
        for flag in flags:
            combine = next((mode for mode in get_args(Combine) if mode == flag), combine)
            verdict_mode = next((m for m in get_args(VerdictMode) if m == flag), verdict_mode)
        return ScoreGroup(
            self.names[folder.name],
            tuple(
                self._graded(part) if isinstance(part, DataFolder) else self._graded_case(part)
                for part in folder.parts
            ),
            combine if self.scored else "max",
            verdict_mode,
            accept_if_any="accept_if_any_accepted" in flags,
            stop_on_reject=_choice(given, "on_reject", ("break", "continue")) == "break",
            last_only="ignore_sample" in flags and not folder.name,
            grader=grader,
            rejected_scores=bool(folder.name),
            score_range=_range(given.get("range") if self.scored else None),
            place=folder.place,
        )

    def _graded_case(self, case: DataCase) -> CaseScore:
        name, given = self._case_names[case.name], case.settings
        if not self.scored:
            return CaseScore(name, _FULL_SCORE, from_checker="forbidden")
        worth, rejected = (
            values.number(given[key], key) if key in given else default
            for key, default in (("accept_score", 1.0), ("reject_score", 0.0))
        )
        if "score" in self._metadata.features:
            return CaseScore(name, None, rejected)
        return CaseScore(name, worth, rejected, "forbidden" if self._metadata.legacy else "any")

    def _grader_program(self, asking: Node) -> Program:
        if self._grader is None:
            paths = self._programs.tools(self._package.root / "graders")
            found = [program for path in paths if (program := self._programs.tool(path))]
            if len(found) != 1 or not self.scored:
                cause = (
                    "'grading: custom' needs 'type: scoring' and exactly one program in graders/"
                )
                raise InvalidInput(cause, "add the grader, or remove this line", asking.place)
            self._grader = found[0]
        return self._grader

    def _aggregated(self, data: DataFolder) -> ScoreGroup:
        """Build the score tree by the rules of 2025-09: samples never score, and `secret`
        has cases or groups."""
        parts = []
        for top in data.parts:
            assert isinstance(top, DataFolder)
            if top.name == "sample":
                names = (self._case_names[case.name] for case in top.cases())
                scores = tuple(CaseScore(name, 0, from_checker="ignored") for name in names)
                parts.append(ScoreGroup(top.name, scores, "min", place=top.place))
            else:
                parts.append(self._aggregated_group(top, None))
        return ScoreGroup(self.names[""], tuple(parts))

    def _aggregated_group(self, folder: DataFolder, inherited_max: float | None) -> ScoreGroup:
        given: dict[str, Node] = dict(folder.own or {})
        draft = values.mapping(given.get("scoring"), "scoring")
        renamed = {"score": "max_score", "aggregation": "score_aggregation"}
        given |= {renamed.get(key, key): value for key, value in draft.items()}
        top = folder.name == "secret"
        modes = ("sum", "min", "pass-fail") if top else ("pass-fail", "sum", "min")
        mode = _choice(given, "score_aggregation", modes)
        most = _FULL_SCORE if top else math.inf
        if "max_score" in given:
            stated = given["max_score"]
            most = math.inf if stated == "unbounded" else values.number(stated, "max_score", 0)
        most = most if inherited_max is None else inherited_max
        if mode == "pass-fail" and math.isinf(most):
            fix = "give it one, as in 'max_score: 20'"
            raise InvalidInput("a pass-fail group needs a max_score", fix, folder.place)
        parts: tuple[ScoreGroup | CaseScore, ...]
        if groups := _groups(folder, by_graders=False) if top else []:
            if len(groups) < len(folder.parts):
                fix = "move each case into a folder that has a test_group.yaml"
                raise InvalidInput("data/secret holds both groups and cases", fix, folder.place)
            each_max = most if mode == "pass-fail" else None
            parts = tuple(self._aggregated_group(group, each_max) for group in groups)
        else:
            names = [self._case_names[case.name] for case in folder.cases()]
            worth = None if math.isinf(most) else most / (len(names) if mode == "sum" else 1)
            from_checker: CheckerScore = "forbidden" if mode == "pass-fail" else "bounded"
            parts = tuple(CaseScore(name, worth, from_checker=from_checker) for name in names)
        return ScoreGroup(
            self.names[folder.name],
            parts,
            "sum" if mode == "sum" else "min",
            requires=self._required(folder, given.get("require_pass")),
            score_range=(0, most),
            place=folder.place,
        )

    def _required(self, folder: DataFolder, node: Node | None) -> tuple[str, ...]:
        earlier = [
            path
            for path in self.names
            if path == "sample" or (path.count("/") == 1 and "secret/" < path < folder.name)
        ]
        required = []
        for word in words(node, "require_pass"):
            path = word if word == "sample" or word.startswith("secret/") else f"secret/{word}"
            if path in earlier:
                required.append(self.names[path])
            elif path != "sample":  # with no samples there are none to fail
                cause = f"require_pass names '{clip(word, 40)}', which is not an earlier group"
                raise InvalidInput(cause, suggest(word, earlier), place_of(word))
        return tuple(required)


def _groups(folder: DataFolder, by_graders: bool) -> list[DataFolder]:
    """The subfolders that are groups.

    In 2025-09 a folder is a group only if it has settings.
    """
    folders = [part for part in folder.parts if isinstance(part, DataFolder)]
    return [each for each in folders if by_graders or each.own is not None]


def _choice(given: Mapping[str, Node], key: str, choices: tuple[str, ...]) -> str:
    """The value of a setting that has fixed choices.

    The first choice is the default.
    """
    return values.choice(given[key], key, choices) if key in given else choices[0]


def _range(node: Node | None) -> tuple[float, float]:
    if node is None or node.place is None:
        return -math.inf, math.inf
    ends = [
        float(word)
        if word.lower() in ("inf", "+inf", "-inf")
        else values.number(Scalar.at(word, node.place), "each end of range")
        for word in words(node, "range")
    ]
    if len(ends) != 2 or ends[0] > ends[1]:
        fix = "write the lowest and the highest score, as in 'range: 0 100'"
        raise InvalidInput("range must be two numbers in order", fix, node.place)
    return ends[0], ends[1]
