"""`submit --local`, and the compiler's warnings."""

import pytest

import judge as api

CASES = {"problems/p/cases.yaml": "- {input: 1, output: 1}"}
DEBUGGED = """
    #include <stdio.h>
    int main(void) {
    #if defined(LOCAL) && defined(DEBUG) && !defined(ONLINE_JUDGE)
        fputs("on my machine", stderr);
    #endif
        puts("1");
    }
"""
MISPRINTED = '#include <stdio.h>\nint main(void) { printf("%d", NUMBER); }'


@pytest.mark.parametrize("settings", ["", "languages: {c: {compile: 'gcc -o {binary} {source}'}}"])
def test_local_defines_its_symbols_and_shows_standard_error(judge, workspace, settings):
    root = workspace(CASES | {"a.c": DEBUGGED, "judge.yaml": settings})
    done = judge("submit", "p", "a.c", "--local")
    assert done.returncode == 0
    assert "standard error of a.c on case-1\n    on my machine" in done.stdout
    with api.Judge(root) as j:
        said = [j.submit("p", root / "a.c", local=each).cases[0].stderr for each in (False, True)]
    assert said == ["", "on my machine"]


def test_a_local_result_is_not_saved(judge, workspace):
    workspace(CASES | {"a.c": DEBUGGED})
    done = judge("submit", "p", "a.c", "--local", "--save")
    assert (done.returncode, "--local" in done.stderr) == (2, True)


def test_warnings_come_with_a_failure_only(judge, workspace):
    sources = {"wrong.c": "1LL << 40", "right.c": "1LL", "broken.c": "1LL); (undeclared"}
    root = workspace(CASES | {name: MISPRINTED.replace("NUMBER", n) for name, n in sources.items()})
    with api.Judge(root) as j:
        wrong, right, broken = (j.submit("p", root / name) for name in sources)
    assert "wrong.c:2:" in wrong.compiler_warnings
    assert (right.verdict, right.compiler_warnings) == ("AC", "")
    assert "undeclared" in broken.message
    assert "-Wformat" not in broken.message
    from_the_cache = judge("submit", "p", "wrong.c", "--html", "page.html")
    assert "compiler warnings" in from_the_cache.stdout
    assert "-Wformat" in (root / "page.html").read_text()
