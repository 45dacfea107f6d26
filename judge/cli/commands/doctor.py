from pathlib import Path

import click
from msgspec.structs import asdict, replace

from judge.cli import console, options
from judge.execute.checkup import examine
from judge.execute.session import Session
from judge.formats.workspace import find_workspace
from judge.report.json import json_line
from judge.report.terminal.checkup import render_checkup


@click.command("doctor")
@options.as_json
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
        console.show(json_line({"ok": ok, **asdict(checkup)}))
    else:
        console.show_lines(render_checkup(checkup, console.screen()))
    return 0 if ok else 3
