from pathlib import Path
from typing import Any

import click

from judge.cli import options


@click.command("stress")
@click.argument("argument", metavar="PROBLEM")
@click.argument("file", required=False, type=click.Path(path_type=Path))
@options.seconds("--time", "search_s", 30, "How long to search", may_be_zero=True)
@options.seconds("--shrink-time", "shrink_s", 30, "How long to shrink", may_be_zero=True)
@click.option("--seed", type=int, metavar="N", help="Repeat a search; by default a new one.")
@click.option("--save", is_flag=True, help="Keep the result as a case of the problem.")
@click.option("--where", metavar="CONDITION", help="Only inputs that meet this.")
@click.option("--group", metavar="NAME", help="Only inputs of this group.")
@click.option("--case", "cases", metavar="GLOB", multiple=True, help="Mutate only these cases.")
@click.option(
    "--reference",
    "references",
    metavar="FILE",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Trust this, such as a brute force, in place of the problem's solutions.",
)
@options.spec_file
@click.option(
    "--generator", metavar="COMMAND", help="A program that prints an input, given a seed."
)
@options.language
@options.tolerance
@options.limits
@options.jobs
@options.debug
@options.as_json
def command(**given: Any) -> int:
    """Find the smallest input that breaks a solution.

    With no FILE, find one on which the reference solutions disagree or fail.

    \b
    Examples:
      judge stress tenka mine.cpp
      judge stress tenka early_period.py --seed 7 --save
      judge stress path/to/package mine.py --spec input.yaml
      judge stress . mine.cpp --reference slow.py --generator 'gen.py 10 {seed}'
    """
    from judge.cli import stressing

    return stressing.run(stressing.Request(**given))
