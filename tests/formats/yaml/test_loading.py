import pytest

from judge.errors import InvalidInput
from judge.formats.load import load_problem
from judge.formats.workspace.find import find_workspace
from judge.model.program import MIB

VALID = {
    "problems/p/cases.yaml": "- {input: 1, output: 1}",
    "problems/p/solutions/a.py": "print(1)",
}


@pytest.fixture
def load(workspace):
    def read(files):
        placed = {
            n if "/" in n or n == "judge.yaml" else f"problems/p/{n}": c for n, c in files.items()
        }
        return load_problem("p", find_workspace(workspace(VALID | placed)))

    return read


@pytest.mark.parametrize(
    "typed",
    [
        "010",
        "1e9",
        "1:30",
        "No",
        "null",
        "~",
        "1.50",
        "[1,  2]",
        "{a: 1}",
        "0x1F",
        "2024-01-01",
        "日本 [語]",
    ],
)
def test_text_stays_as_typed(load, typed):
    (case,) = load({"cases.yaml": f"# 日本語\n- input: {typed}\n  output: {typed}\n"}).cases
    assert case.input == case.answer == f"{typed}\n".encode()


def test_comments_stay_comments(load):
    text = "- input: 1  # why\n            # and more\n  output: 2\n  #name: a\n#- input: 3\n"
    assert [(case.input, case.answer) for case in load({"cases.yaml": text}).cases] == [
        (b"1\n", b"2\n")
    ]


def test_lines_of_unquoted_text_are_not_folded(load):
    text = "- input: 2\n    1 2\n  output: |\n    a\n     b\n- input: &x ''\n  output: *x"
    cases = load({"cases.yaml": text}).cases
    assert [(case.input, case.answer) for case in cases] == [(b"2\n1 2\n", b"a\n b\n"), (b"", b"")]


@pytest.mark.parametrize(
    "limits, time_s, memory_mib",
    [
        ("{time: 500ms, memory: 1GiB}", 0.5, 1024),
        ("{time: 1.5 s, memory: 64MB}", 1.5, 64),
        ("{time: 3, memory: 32}", 3, 32),
    ],
)
def test_limits(load, limits, time_s, memory_mib):
    found = load(
        {"judge.yaml": "limits: {output: 2, time: 9}", "problem.yaml": f"limits: {limits}"}
    ).limits
    assert (found.time_s, found.memory_bytes, found.output_bytes) == (
        time_s,
        memory_mib * MIB,
        2 * MIB,
    )


BOMB = "- &a0 [x, x]\n" + "".join(f"- &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
DEEP_ALIASES = "- &a0 [x]\n" + "".join(f"- &a{n + 1} [*a{n}]\n" for n in range(99))


@pytest.mark.parametrize(
    "name, text, line, words",
    [
        ("problem.yaml", "title: a\nlimts: {}", 2, "did you mean 'limits'"),
        ("problem.yaml", "title: a\n\ntitle: b", 3, "twice, first on line 1"),
        ("problem.yaml", "limits:\n\ttime: 1", 2, "indent with spaces"),
        ("problem.yaml", "title: a\n<<<<<<< HEAD\nx: 1\n=======\n>>>>>>> b", 2, "merge conflict"),
        ("problem.yaml", "title: a\nchecker:\xa0exact\n", 2, "no-break"),
        ("problem.yaml", "```yaml\ntitle: a\n```", 1, "code fence"),
        ("problem.yaml", "limits: {time: fast}", 1, "2s, 1.5s or 500ms"),
        ("problem.yaml", "limits: {time: 2000}", 1, "a bare number is seconds"),
        ("problem.yaml", "limits: {time:2s}", 1, "space after"),
        ("problem.yaml", "limits: {memory: -1}", 1, "memory must be"),
        ("problem.yaml", "limits: {time: 1\ntitle: a", 1, "close the bracket"),
        ("problem.yaml", "- a", 1, "must be a mapping"),
        ("problem.yaml", "checker: token", 1, "did you mean 'tokens'"),
        ("problem.yaml", "checker: {tolerance: nan}", 1, "must be a number"),
        ("problem.yaml", "checker: {program: solutions/a.py}", 1, "protocol: testlib"),
        ("problem.yaml", "checker: {program: no.py, protocol: icpc}", 1, "no program 'no.py'"),
        ("problem.yaml", "passes: 2", 1, "nextpass.in"),
        ("problem.yaml", "solutions:\n  b.py: WA", 2, "no solution 'b.py'"),
        ("problem.yaml", "solutions:\n  a.py: TL", 2, "did you mean 'TLE'"),
        ("problem.yaml", "solutions:\n  a.py: {big: WA}", 2, "unknown group 'big'"),
        ("problem.yaml", "groups:\n  a: {}", 2, "has no points"),
        ("problem.yaml", "groups:\n  a: {points: 1, includes: [a]}", 2, "include each other"),
        ("problem.yaml", "groups:\n  a: {points: 1, where: N < 3}", 2, "needs an input spec"),
        ("problem.yaml", b"title: a\n# caf\xe9", 2, "save the file as UTF-8"),
        ("problem.yaml", "title: a\n# \x1b", 2, "control character"),
        ("problem.yaml", "title: a\n---\ntitle: b", 3, "second YAML document"),
        ("judge.yaml", "jobs: 0", 1, "from 1 to"),
        ("judge.yaml", "sandbox: yes", 1, "auto, required, off"),
        ("judge.yaml", "languages:\n  pyhton: {time_multiplier: 2}", 2, "did you mean 'python'"),
        ("judge.yaml", "languages:\n  c: {run: ['{bin}']}", 2, "did you mean 'binary'"),
        ("judge.yaml", "libraries: [nowhere]", 1, "no library folder"),
        ("cases.yaml", "input: 1", 1, "start each item with '- '"),
        ("cases.yaml", "- input: 1\n  ouput: 2", 2, "did you mean 'output'"),
        ("cases.yaml", "- input: 1\n- output: 2", 2, "has no input"),
        ("cases.yaml", "- input: 1\n-", 2, "empty"),
        ("cases.yaml", "- input: #.#\n  output: 2", 1, "takes # for a comment"),
        ("cases.yaml", "- input: 1\n  output: Case #1: 5", 2, "takes # for a comment"),
        ("cases.yaml", "- input: 2 2\n    # .\n    ##", 1, "takes # for a comment"),
        ("cases.yaml", "- input: 2 1\n  output: >\n- input: 1", 2, "start of a block"),
        ("judge.yaml", "languages: {c: {library_flag: -I}}", 1, "{library}"),
        ("cases.yaml", "- input: *.*", 1, "quotes"),
        ("cases.yaml", "- input: !x 1", 1, "quotes"),
        ("cases.yaml", "- input:\n  - 1", 2, "input: |"),
        ("cases.yaml", "- {input: 1, group: x}", 1, "declare it"),
        ("cases.yaml", "- {name: a, input: 1}\n- {name: a, input: 2}", 2, "two cases are called"),
        ("cases.yaml", "- random: {count: 1}", 1, "needs an input spec"),
        pytest.param("cases.yaml", BOMB, 7, "aliases expanded", id="alias bomb"),
        pytest.param("cases.yaml", DEEP_ALIASES, 64, "nested more than", id="deep aliases"),
        pytest.param("cases.yaml", "[" * 100_000, 1, "nested more than", id="deep"),
        ("solutions/p/expected.yaml", b"\n\ngone.py: WA", 3, "no solution 'gone.py'"),
        ("testcases/p/1.ans", "1", None, "has no input"),
    ],
)
def test_broken_file_is_explained(load, name, text, line, words):
    with pytest.raises(InvalidInput) as caught:
        load({name: text})
    error = caught.value
    assert str(error.place.path).endswith(name)
    assert error.place.line == line
    assert error.fix
    assert words in str(error)


def test_oversized_file(load, tmp_path):
    load({})
    with (tmp_path / "problems/p/problem.yaml").open("wb") as file:
        file.truncate(1 << 30)
    with pytest.raises(InvalidInput, match="larger than 32 MiB"):
        load({})


def test_case_files_come_last_in_natural_order(load):
    names = ["10", "2", "1", "sample-1"]
    problem = load({f"testcases/p/{name}.in": "1" for name in names} | {"testcases/p/1.txt": ""})
    assert [case.name for case in problem.cases] == ["case-1", "1", "2", "10", "sample-1"]
    assert problem.cases[-1].sample
    assert [each.name for each in problem.unused] == ["1.txt"]


def test_modules_and_headers_are_not_solutions(load):
    files = {
        "b.py": "from lib import x\nimport pkg.deep\nprint(x)",
        "lib.py": "x = 1",
        "pkg/deep.py": "",
    }
    files |= {"c.c": '#include "c.h"\nint main() {}', "c.h": "", "notes.md": "", "d.php": ""}
    problem = load({f"problems/p/solutions/{name}": text for name, text in files.items()})
    assert {s.name: sorted(s.program.files) for s in problem.solutions} == {
        "a.py": ["a.py"],
        "b.py": ["b.py", "lib.py", "pkg/deep.py"],
        "c.c": ["c.c", "c.h"],
    }
    assert [each.name for each in problem.unused] == ["solutions/d.php"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows(judge, workspace, tmp_path, encoding):
    files = {
        "judge.yaml": "jobs: 1\n",
        "problems/問 題/problem.yaml": "checker: exact\n",
        "problems/問 題/cases.yaml": "- input: |\n    é\n    b\n  output: |\n    é\n    b\n",
        "problems/問 題/solutions/解 答.py": "import sys\ntext = sys.stdin.buffer.read()\n"
        "assert b'\\r' not in text and text[:2] == 'é'.encode()\nprint(text.decode(), end='')\n",
        "problems/問 題/solutions/-cat.sh": "cat\n",
        "testcases/問 題/small.in": "é\nb",
        "testcases/問 題/small.out": "é\nb\n",
        "testcases/問 題/big.in": "é\n" * 50_000,
        "testcases/問 題/big.ans": "é\n" * 50_000,
    }
    root = tmp_path / "作業 場"
    workspace(
        {name: text.replace("\n", "\r\n").encode(encoding) for name, text in files.items()}, root
    )
    done = judge("run", "問 題", cwd=root)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "6 runs" in done.stdout
