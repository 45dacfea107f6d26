"""The bundled solutions, checkers and editorials are right, shown without the judge."""

import functools
import random
import runpy
import shutil
import subprocess
import sys
from itertools import combinations, permutations, product
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ENTRY_POINTS = {
    "tenka": "count_fillings",
    "ox": "count_regions",
    "magic": "count_magic",
    "coins": "find_heavy",
    "rivals": "split",
}


def source(problem, name):
    reference = ROOT / "problems" / problem / "solutions" / name
    return reference if reference.exists() else ROOT / "solutions" / problem / name


@functools.cache
def python(problem, name):
    return runpy.run_path(str(source(problem, name)))[ENTRY_POINTS[problem]]


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    """A C or C++ solution, as a function from its input text to the number that it prints."""
    folder = tmp_path_factory.mktemp("bundled")

    @functools.cache
    def build(problem, name):
        compiler, standard = ("cc", "c11") if name.endswith(".c") else ("c++", "c++17")
        if not shutil.which(compiler):
            pytest.skip(f"{compiler} is not installed")
        binary = folder / f"{problem}-{Path(name).stem}"
        flags = [f"-std={standard}", "-O1", "-Wall", "-Wextra"]
        subprocess.run([compiler, *flags, source(problem, name), "-o", binary], check=True)
        return lambda text: int(subprocess.check_output([binary], input=text, text=True))

    return build


def sizes(longest):
    return list(product(range(1, longest + 1), repeat=2))


def strings(longest):
    return ["".join(s) for n in range(1, longest + 1) for s in product("OX", repeat=n)]


def differences(inputs, first, second):
    return [each for each in inputs if first(each) != second(each)]


class TestTenka:
    @staticmethod
    def solver(name):
        return lambda size: python("tenka", name)(*size)

    def test_formula_equals_exhaustive_search_to_20_by_20(self):
        assert differences(sizes(20), self.solver("formula.py"), self.solver("dfs.py")) == []

    def test_pruning_loses_no_filling(self):
        inputs = [*sizes(4), (5, 1), (1, 5), (5, 3), (8, 2), (2, 6)]
        assert differences(inputs, self.solver("brute.py"), self.solver("dfs.py")) == []

    def test_cpp_alternative_equals_formula(self, compiled):
        shrink = compiled("tenka", "shrink.cpp")
        for m, n in product([*range(1, 14), *range(10**6 - 3, 10**6 + 1)], repeat=2):
            assert shrink(f"{m} {n}") == python("tenka", "formula.py")(m, n), (m, n)

    @pytest.mark.parametrize(
        ("name", "failures"),
        [("editorial_listing.py", [(2, 4), (4, 2)]), ("early_period.py", [(1, 5), (5, 1)])],
    )
    def test_each_mistake_fails_exactly_where_the_editorial_says(self, name, failures):
        assert differences(sizes(20), self.solver(name), self.solver("formula.py")) == failures

    def test_no_strips_is_right_in_the_small_group_only(self, compiled):
        no_strips = compiled("tenka", "no_strips.c")
        wrong = differences(sizes(5), lambda s: no_strips(f"{s[0]} {s[1]}"), self.solver("dfs.py"))
        assert wrong == [(1, 5), (5, 1)]


class TestOx:
    LONG = tuple(
        "".join(random.Random(seed).choices("OOX", k=length))
        for length in range(8, 29)
        for seed in range(length, length + 3)
    )

    @pytest.mark.parametrize("name", ["brute.py", "borders.py", "formula.py"])
    def test_the_original_examples(self, name):
        examples = {"X": 5, "O": 4, "XX": 5, "OX": 10, "XO": 9, "XOX": 21}
        assert {letters: python("ox", name)(letters) for letters in examples} == examples

    def test_formula_equals_flood_fill(self):
        inputs = [*strings(5), "OOOOOO", "XOOXOX"]
        assert differences(inputs, python("ox", "formula.py"), python("ox", "brute.py")) == []

    def test_formula_equals_borders(self):
        inputs = [*strings(7), "OXOXOXOXO", "OOOOOOOOX", "XXOOXOOOOO"]
        assert differences(inputs, python("ox", "formula.py"), python("ox", "borders.py")) == []

    def test_cpp_alternative_equals_formula(self, compiled):
        inputs = [*strings(5), *self.LONG, "O" * 28, "X" * 28, "O" * 27 + "X"]
        assert differences(inputs, compiled("ox", "last_x.cpp"), python("ox", "formula.py")) == []

    @pytest.mark.parametrize(
        ("name", "failures"),
        [("all_o_rule.py", ["O" * n for n in range(1, 9)]), ("last_x_rule.py", ["X"])],
    )
    def test_each_mistake_fails_exactly_where_the_editorial_says(self, name, failures):
        assert differences(strings(8), python("ox", name), python("ox", "formula.py")) == failures

    def test_recursion_overflows_the_stack(self):
        command = [sys.executable, source("ox", "recursive_fill.py")]
        assert subprocess.check_output(command, input="XOX", text=True) == "21\n"
        run = subprocess.run(command, input="OOOOO", text=True, capture_output=True)
        assert "RecursionError" in run.stderr

    def test_32_bits_last_for_14_letters(self, compiled):
        inputs = [*strings(4), "O" * 13 + "X", "O" * 14 + "X"]
        wrong = differences(inputs, compiled("ox", "narrow.c"), python("ox", "formula.py"))
        assert wrong == ["O" * 14 + "X"]


def grid_text(grid):
    return "".join(" ".join(map(str, row)) + "\n" for row in [(len(grid), len(grid[0])), *grid])


def planted(rows, columns, seed):
    command = [sys.executable, ROOT / "problems/magic/plant.py", *map(str, (rows, columns, seed))]
    lines = subprocess.check_output(command, text=True).splitlines()
    return [list(map(int, line.split())) for line in lines[1:]]


class TestMagic:
    FAST = ("pruned.py", "formula.py", "ring.py")

    def test_all_find_the_same_eight_squares(self):
        rows = [row for row in permutations(range(1, 10), 3) if sum(row) == 15]
        squares = [list(rows) for rows in product(rows, repeat=3) if len(set().union(*rows)) == 9]
        magic = list(filter(python("magic", "brute.py"), squares))
        assert len(magic) == 8
        for name in self.FAST:
            assert list(filter(python("magic", name), squares)) == magic, name

    def test_equal_sums_are_not_enough(self):
        # Every square with equal sums has this form, for a centre c and two steps a and b.
        squares = [
            [[c - b, c + a + b, c - a], [c - a + b, c, c + a - b], [c + a, c - a - b, c + b]]
            for c, a, b in product(range(16), range(-7, 8), range(-7, 8))
            if abs(a) + abs(b) <= min(c, 15 - c)
        ]
        for name in ("brute.py", *self.FAST):
            assert sum(map(python("magic", name), squares)) == 8, name

    @pytest.mark.parametrize(
        ("rows", "columns"), [(1, 1), (2, 9), (9, 2), (3, 800), (800, 3), (10, 10), (61, 47)]
    )
    def test_all_agree_on_planted_grids(self, compiled, rows, columns):
        grid = planted(rows, columns, seed=rows)
        expected = python("magic", "brute.py")(grid)
        assert (expected > 0) == (min(rows, columns) >= 3)
        assert [python("magic", name)(grid) for name in self.FAST] == [expected] * len(self.FAST)
        assert compiled("magic", "formula.cpp")(grid_text(grid)) == expected

    @pytest.mark.parametrize(
        ("name", "grid", "wrong", "right"),
        [
            ("square_grid.cpp", [[1, 4, 3, 8], [1, 9, 5, 1], [1, 2, 7, 6]], 0, 1),
            ("decimal_key.cpp", [[4, 3, 8], [9, 4, 11], [2, 7, 6]], 1, 0),
            ("sums_only.c", [[5, 5, 5]] * 3, 1, 0),
        ],
    )
    def test_each_mistake_passes_the_sample_and_fails(self, compiled, name, grid, wrong, right):
        mistaken = compiled("magic", name)
        assert mistaken(grid_text([[4, 3, 8, 4], [9, 5, 1, 9], [2, 7, 6, 2]])) == 1
        assert (mistaken(grid_text(grid)), python("magic", "brute.py")(grid)) == (wrong, right)


class TestCoins:
    INTERACTOR = ROOT / "problems/coins/interactor.py"

    def most_weighings(self, name, coins):
        weigh = runpy.run_path(str(self.INTERACTOR))["weigh"]

        def weighings(heavy):
            outcomes = []

            def balance(*request):
                outcomes.append(weigh(coins, heavy, *request))
                return outcomes[-1]

            assert python("coins", name)(coins, balance) == heavy
            return len(outcomes)

        return max(map(weighings, range(1, coins + 1)))

    @pytest.mark.parametrize("name", ["thirds.py", "halves.py", "rounds_down.py"])
    def test_all_solve_the_whole_small_group(self, name):
        assert max(self.most_weighings(name, coins) for coins in range(1, 65)) <= 6

    def test_only_thirds_solves_the_full_group(self):
        assert max(self.most_weighings("thirds.py", coins) for coins in range(1, 730)) == 6
        assert self.most_weighings("halves.py", 128) == 7
        assert self.most_weighings("rounds_down.py", 728) == 7

    @pytest.mark.parametrize(
        ("said", "reason"),
        [
            (b"? 1 4 3\n? 4 5 1\n! 6\n\n", None),
            (b"? 1 2 1\n" * 6 + b"! 6", None),
            (b"? 1 2 1\n" * 7 + b"! 6", "more than 6 weighings"),
            (b"! 5\n", "is 6, not 5"),
            (b"! 6\n! 7\n", "after the answer"),
            (b"? 1 3 3\n", "coin 3 on both pans"),
            (b"? 1 8 3\n", "from 1 to 9"),
            (b"? 0 4 1\n", "from 1 to 9"),
            (b"? 1 4 0\n", "k >= 1"),
            (b"? 1 \xff 1\n", "expected '? a b k'"),
            (b"", "without an answer"),
        ],
    )
    def test_interactor(self, tmp_path, said, reason):
        (tmp_path / "input").write_text("9 6\n")
        command = [sys.executable, self.INTERACTOR, "input", "answer", "./"]
        run = subprocess.run(command, input=said, cwd=tmp_path, capture_output=True)
        assert run.returncode == (43 if reason else 42)
        assert reason is None or reason in (tmp_path / "judgemessage.txt").read_text()


class TestRivals:
    CHECKER = ROOT / "problems/rivals/check.py"

    def failures(self, name, players):
        """The graphs on that many players for which the checker rejects the solution."""
        find_fault = runpy.run_path(str(self.CHECKER))["find_fault"]
        everyone = list(combinations(range(1, players + 1), 2))
        for pairs in (p for m in range(len(everyone) + 1) for p in combinations(everyone, m)):
            rivals = [
                [u + v - player - 1 for u, v in pairs if player in (u, v)]
                for player in range(1, players + 1)
            ]
            if find_fault(players, pairs, python("rivals", name)(rivals).encode()):
                yield pairs

    @pytest.mark.parametrize("name", ["greedy.py", "local_search.py"])
    def test_right_on_every_graph_of_five_players(self, name):
        assert list(self.failures(name, 5)) == []

    def test_layers_fails_on_a_clique_of_five(self):
        assert tuple(combinations(range(1, 6), 2)) in self.failures("layers.py", 5)

    @pytest.mark.parametrize(
        ("output", "exit_code"),
        [
            (b"ABAB\n", 0),
            (b" ABBB\r\n", 0),  # exactly half
            (b"AABB\n", 1),
            (b"ABA\n", 1),
            (b"ABABA\n", 1),
            (b"ACAB\n", 1),
            (b"ABAB ABAB\n", 1),
            (b"A\xffAB\n", 1),
            (b"", 1),
        ],
    )
    def test_checker(self, tmp_path, output, exit_code):
        (tmp_path / "input").write_text("4 2\n1 2\n3 4\n")
        (tmp_path / "output").write_bytes(output)
        command = [sys.executable, self.CHECKER, "input", "output", "answer"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True)
        assert run.returncode == exit_code
        assert b"Traceback" not in run.stderr
