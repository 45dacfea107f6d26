from pathlib import Path

import click
import msgspec
from msgspec.structs import replace

from judge.cli import console
from judge.execute.checkup import examine
from judge.execute.session import Session
from judge.formats.workspace import find_workspace
from judge.report.checkup import render_checkup


@click.command("doctor")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document instead.")
def command(as_json: bool) -> int:
    """Say which toolchains and protections work here.

    It says what to install for whatever is missing. Each language compiles and runs a small
    program, and each protection is put to the test. A missing toolchain is not a failure;
    a broken one exits with 3.
    """
    settings = find_workspace(Path.cwd()).settings
    required = settings.sandbox == "required"
    with (
        Session(replace(settings, sandbox="auto") if required else settings) as session,
        console.live_progress() as progress,
    ):
        checkup = examine(session, progress)
    ok = checkup.ok and not (required and checkup.sandbox == "none")
    if as_json:
        console.show_json({"format": 1, "ok": ok, **msgspec.to_builtins(checkup)})
    else:
        console.show_lines(render_checkup(checkup, console.screen()))
    return 0 if ok else 3
