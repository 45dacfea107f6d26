"""A cases.yaml that a program wrote as JSON, or that was pasted from a web page."""

import json

import pytest

from judge.errors import InvalidInput
from judge.formats.load import load_problem
from judge.formats.workspace.find import find_workspace


@pytest.fixture
def inputs(workspace):
    def read(text):
        root = workspace({"problems/p/cases.yaml": text.encode()})
        return [case.input.decode() for case in load_problem("p", find_workspace(root)).cases]

    return read


@pytest.mark.parametrize("indent", [None, 2, "\t"])
def test_surrogate_pairs_are_joined(inputs, indent):
    texts = ["é 😀\n", "\\ud83d \\😀", "plain", "𝒳😀"]
    assert inputs(json.dumps([{"input": text} for text in texts], indent=indent)) == texts


def test_only_double_quotes_hold_escapes(inputs):
    text = "- input: 'é\\ud83d'\n- input: &a \"\\ud83d\\ude00\"\n- input: *a\n- input: \\ud83d"
    assert inputs(text) == ["é\\ud83d", "😀", "😀", "\\ud83d\n"]


def test_half_a_pair_is_named(inputs):
    with pytest.raises(InvalidInput, match="half of a surrogate pair") as refusal:
        inputs('- input: a\n- input: "\\ud83d"')
    assert refusal.value.place.line == 2


def test_a_no_break_space_after_a_key_is_named_on_its_own_line(inputs):
    with pytest.raises(InvalidInput, match="no-break") as refusal:
        inputs("- name:\xa0first\n  input: 1\n")
    assert refusal.value.place.line == 1
