"""What builds by hand from its folder builds here, and what must stay hidden does."""

import pytest

from judge.formats.programs.read import read_program
from judge.grading.grade import grade_problem
from judge.languages import LANGUAGES
from judge.model.problem import Solution
from judge.model.program import Limits
from tests.helpers import problem, require_toolchain

C_MAIN = '#include <stdio.h>\nint main(void) { printf("%d", N); }\n'
ONE_CASE = {"problems/p/cases.yaml": "- {input: 1, output: 42}"}

# The first file is the program, which prints 42. A file called `unused` must be left out.
PROGRAMS = {
    "a header two folders up": {
        "abc/a/main.c": '#include "../../lib/add.h"\n#include <own.h>\n' + C_MAIN,
        "abc/a/own.h": "#define N ADD",
        "lib/add.h": '#include "deep/two"\n#define ADD 40 + TWO',
        "lib/deep/two": "#define TWO 2",
        "lib/unused.h": "",
    },
    "a computed include, and a table": {
        "main.c": '#define NAME "n.h"\n#include NAME\n// #include "unused.txt"\n' + C_MAIN,
        "n.h": 'int t[] = {\n#include "table.txt"\n};\n#define N t[1]',
        "table.txt": "1, 42",
        "unused.txt": "",
    },
    "includes that share a comment with another line": {
        "a/main.c": '#include "../x.h" /* one\ntwo */\n/* three\nfour */ #include "y.h"\n'
        '#include /* five\nsix */ "z.h"\n' + C_MAIN,
        "x.h": "#define N X + Y",
        "a/y.h": "#define X 40",
        "a/z.h": "#define Y 2",
    },
    "several translation units": {
        "add.c": '#include "util.h"\n#define N add(40)\n' + C_MAIN,
        "util.h": "int add(int);",
        "util.c": "extern int two;\nint add(int a) { return a + two; }",
        "globals.c": "int two = 2;",
        "unused.c": "int add(int a) { return 0; }\nint main(void) {}",
    },
    "a class in a unit of its own": {
        "main.cpp": '#include "include/box.hpp"\n#define N Box().get()\n' + C_MAIN,
        "include/box.hpp": "struct Box { int get() const; };",
        "src/box.cpp": '#include "../include/box.hpp"\nint Box::get() const { return 42; }',
    },
    "a unit that it does not need after all": {
        "main.c": "int never_called(void);\n#define N 42\n" + C_MAIN,
        "draft.c": "int never_called(void) { return undeclared; }",
    },
    "python": {
        "main.py": "import sys, \\\n  pkg.sub.a\nfrom u import (x,  # :)\n  y)\n"
        "import importlib\nz = importlib.import_module('z')\nprint(pkg.sub.a.n + x + y.n + z.n)",
        "pkg/sub/a.py": "from ..m import n",
        "pkg/m.py": "n = 30",
        "u/__init__.py": "x = 5",
        "u/y.py": "n = 5",
        "z.py": "n = 2",
        "unused.py": "n = 0",
    },
    "python with a computed name": {
        "main.py": "print(__import__('part' + str(1)).n)",
        "part1.py": "n = 42",
        "unused.py": "print(0)",
    },
    "python that extends its path": {
        "verify/main.py": "import sys, pathlib\n"
        "sys.path.append(str(pathlib.Path(__file__).parent.parent / 'lib'))\n"
        "from add import n\nprint(n)",
        "lib/add.py": "n = 42",
    },
    "javascript": {
        "main.js": "console.log(require('./sub/a') + require(__dirname + '/two.json').n)",
        "sub/a/index.js": "module.exports = require('../../m')",
        "m.js": "module.exports = 40",
        "two.json": '{"n": 2}',
    },
    "an ES module": {
        "main.js": "import {n} from './lib/n.js'; console.log(n)",
        "lib/n.js": "export {n} from '../m.js'",
        "m.js": "export const n = 42",
        "package.json": '{"type": "module"}',
    },
    "rust": {
        "a/main.rs": 'mod u; #[path = "../two.rs"] mod t;\n'
        'fn main() { print!("{}", u::m::N + t::N) }',
        "a/u.rs": "pub mod m;",
        "a/u/m.rs": 'pub const N: i32 = include!("n.txt");',
        "a/u/n.txt": "40",
        "two.rs": "pub const N: i32 = 2;",
    },
    "ruby": {
        "a/main.rb": "require_relative '../m'\nrequire './two'\nputs M + TWO",
        "m.rb": "M = 40",
        "a/two.rb": "TWO = 2",
    },
    "bash": {
        "a/main.sh": '. ./lib.sh\nsource "$(dirname "$0")/two.sh"\n. ../up\necho $((A + B + C))',
        "a/lib.sh": "A=30",
        "a/two.sh": "B=2",
        "up": "C=10",
    },
    "elixir": {
        "main.exs": 'Code.require_file("m.exs", __DIR__)\nIO.puts(M.n())',
        "m.exs": "defmodule M do\n  def n, do: 42\nend",
    },
    "go": {
        "sol.go": 'package main\nimport ("fmt"; "demo/two")\n'
        "func main() { fmt.Println(forty() + two.N) }",
        "forty.go": "package main\nfunc forty() int { return 40 }",
        "two/two.go": "package two\nconst N = 2",
        "go.mod": "module demo",
        "unused.go": "package main\nfunc forty() int { return 0 }\nfunc main() {}",
    },
    "java packages": {
        "app/Main.java": "package app; import lib.Two;\npublic class Main {"
        " public static void main(String[] a) { System.out.println(Forty.N + Two.N); } }",
        "app/helpers.java": "package app; class Forty { static int N = 40; }",
        "lib/Two.java": "package lib; public class Two { public static int N = 2; }",
    },
    "c#": {
        "main.cs": "partial class P { static void Main() { System.Console.Write(F.Twice()); } }",
        "part.cs": "partial class P { const int F = 21; }",
        "more.cs": "static class E { public static int Twice(this int n) { return 2 * n; } }",
    },
    "haskell": {
        "main.hs": "import qualified Lib.N as L\nmain = print L.n",
        "Lib/N.hs": "module Lib.N where\nn :: Int\nn = 42",
    },
    "pascal": {
        "sol.pas": "uses Math, {unused,} Forty;\n{$I two}\nbegin writeln(max(N + TWO, 0)) end.",
        "forty.pas": "unit forty; interface const N = 40; implementation end.",
        "two.inc": "const TWO = 2;",
        "unused.pas": "unit unused; interface implementation end.",
    },
    "delphi": {"sol.dpr": "begin writeln(38 + sizeof(integer)) end."},
    "d": {
        "sol.d": "import std.stdio, lib.n : N;\nvoid main() { writeln(N); }",
        "lib/n.d": "module lib.n;\nint N = 42;",
    },
}


@pytest.mark.parametrize("files", PROGRAMS.values(), ids=PROGRAMS)
def test_it_builds_as_by_hand(session, workspace, files):
    entry = next(iter(files))
    require_toolchain(session, entry)
    program = read_program(workspace(files) / entry, LANGUAGES)
    assert set(program.files) == {name for name in files if "unused" not in name}
    task = problem((b"", b"42"), limits=Limits(10))
    (grade,) = grade_problem(session, task, [Solution(entry, program)]).grades
    assert grade.verdict == "AC", (grade.message, grade.cases[0].stderr)


def test_kotlin_takes_the_files_that_define_what_it_uses(workspace):
    files = {"a.kt": "fun main() = println(n())", "n.kt": "fun n() = two\n", "t.kt": "val two = 2"}
    root = workspace(files | {"b.kt": "fun n() = 0\nfun main() {}\n", "c.kt": "class C"})
    assert read_program(root / "a.kt", LANGUAGES).sources == tuple(files)


@pytest.mark.parametrize(
    "name, content",
    [
        (".hidden.h", "#define N 42"),
        (".git/n.h", "#define N 42"),
        ("1.out", "#define N 42"),
        ("../bob/p.c", "#define N 42\nint main(void);\nint main(void) {}"),
        ("../../w/problems/p/n.h", "#define N 42"),
        ("../../w/problems/q/solutions/n.h", "#define N 42"),
        ("../../w/testcases/q/n.txt", "#define N 42"),
        ("../notes.txt", "#define N 42"),
        ("../key", "root:x:0:0:root:/root:/bin/bash\n"),
    ],
)
def test_what_a_submitted_file_cannot_include(judge, workspace, tmp_path, name, content):
    workspace(ONE_CASE, tmp_path / "w")
    (own := tmp_path / "class/ada").mkdir(parents=True)
    (own / name).parent.mkdir(parents=True, exist_ok=True)
    (own / name).write_text(content)
    (own / "p.c").write_text(f'#include "{name}"\n{C_MAIN}')
    done = judge("submit", "p", own / "p.c", cwd=tmp_path / "w")
    assert "No such file" in done.stdout and done.returncode == 1


def test_a_submitter_is_kept_to_their_own_folder(judge, workspace):
    root = workspace(
        ONE_CASE
        | {
            "class/ada/p.c": '#include "util.h"\n#define N n()\n' + C_MAIN,
            "class/ada/util.h": "int n(void);\n#define ADA 42",
            "class/ada/util.c": "int n(void) { return 42; }",
            "class/bob/p.c": '#include "../ada/util.h"\n#define N ADA\n' + C_MAIN,
        }
    )
    done = judge("grade", "--submissions", "class", "--out", "out.jsonl", "--csv", "out.csv")
    assert "util" not in done.stderr
    rows = (root / "out.csv").read_text().split()
    assert [row.split(",")[:2] for row in rows[1:]] == [["ada", "100"], ["bob", "0"]]


def test_jury_programs_get_their_headers_and_data(judge, workspace):
    root = workspace(
        {
            "problems/p/cases.yaml": """
            - {generate: gen/a.c, output: 42}
            - {generate: words.py more.txt, output: 42}
            """,
            "problems/p/params.h": "#define N 42",
            "problems/p/gen/a.c": '#include "../params.h"\n' + C_MAIN,
            "problems/p/words.py": "import sys, pathlib\n"
            "one = (pathlib.Path(__file__).parent / 'lists' / f'{1}.txt').read_text()\n"
            "print(int(one) + int(open(sys.argv[1]).read()))",
            "problems/p/lists/1.txt": "40",
            "problems/p/more.txt": "2",
            "problems/p/solutions/a.sh": "cat",
        }
    )
    assert judge("run").returncode == 0
    (root / "problems/p/more.txt").write_text("3")
    assert judge("run").returncode == 1


def test_a_packages_programs_find_their_files_in_the_working_folder(judge, workspace):
    validator = "exit(42 if input() in open('words.txt').read().split() else 43)"
    workspace(
        {
            "k/problem.yaml": "problem_format_version: 2025-09\nname: K\nlimits: {time_limit: 5}",
            "k/data/secret/1.in": "cat\n",
            "k/data/secret/1.ans": "42\n",
            "k/input_validators/folder/v.py": validator,
            "k/input_validators/folder/words.txt": "cat dog",
            "k/input_validators/lone.py": validator,
            "k/input_validators/words.txt": "cat",
            "k/submissions/accepted/two/main.sh": ". ./lib.sh\necho $N",
            "k/submissions/accepted/two/lib.sh": "N=42",
        }
    )
    done = judge("run", "k")
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_header_named_by_its_absolute_path(judge, workspace, tmp_path):
    source = f'#include "{tmp_path}/lib/n.h"\n{C_MAIN}'
    workspace(ONE_CASE | {"lib/n.h": "#define N 42", "problems/p/solutions/a.c": source})
    assert judge("run").returncode == 0
    workspace({"lib/n.h": "#define N 43"})
    assert judge("run", "--json").solutions["a.c"]["verdict"] == "WA"


def test_saving_needs_the_same_path_to_a_file_above(judge, workspace):
    source = '#include "../../lib/n.h"\n' + C_MAIN
    files = {"lib/n.h": "#define N 42", "x/lib/n.h": "#define N 40 + 2"}
    workspace(ONE_CASE | files | {"abc/a/near.c": source, "x/abc/a/far.c": source})
    assert judge("submit", "p", "abc/a/near.c", "--save").returncode == 0
    assert judge("run").returncode == 0
    refused = judge("submit", "p", "x/abc/a/far.c", "--save")
    assert refused.returncode == 2 and "would not find" in refused.stderr


def test_dot_files_of_a_library_stay_hidden(judge, workspace, tmp_path):
    workspace(
        ONE_CASE
        | {
            "judge.yaml": "libraries: [lib]",
            "lib/.env": "42",
            "lib/open.txt": "42",
            "problems/p/solutions/open.sh": f"cat {tmp_path}/lib/open.txt",
            "problems/p/solutions/dot.sh": f"cat {tmp_path}/lib/.env",
        }
    )
    done = judge("run", "--json")
    if done.json["sandbox"] == "none":
        pytest.skip("there is no sandbox")
    assert [each["verdict"] for each in done.solutions.values()] == ["RE", "AC"]
