"""`doctor` and `clean`: what works on this machine, and emptying its cache."""

from pathlib import Path

from msgspec.structs import replace

from judge.api.context import ShowProgress
from judge.execute.cache.store import cache_bytes, empty_cache
from judge.execute.doctor import examine
from judge.execute.session import Session
from judge.formats.workspace.find import find_workspace
from judge.formats.workspace.settings import cache_folder
from judge.model.doctor import DoctorReport


def doctor(show_progress: ShowProgress) -> tuple[DoctorReport, bool]:
    """What was found, and whether the workspace's problems can be judged here."""
    settings = find_workspace(Path.cwd()).settings
    required = settings.sandbox == "required"
    with (
        Session(replace(settings, sandbox="auto") if required else settings) as session,
        show_progress() as progress,
    ):
        diagnosis = examine(session, progress)
    return diagnosis, diagnosis.ok and not (required and diagnosis.sandbox == "none")


def clean() -> tuple[Path, int]:
    """Empties the cache, and gives its folder and the bytes that were freed."""
    folder = cache_folder()
    before_bytes = cache_bytes(folder)
    empty_cache(folder)
    return folder, max(before_bytes - cache_bytes(folder), 0)
