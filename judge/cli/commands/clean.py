import click

from judge.cli import console
from judge.execute.cache import cache_bytes, empty_cache
from judge.formats.settings import cache_folder
from judge.text import byte_size, visible


@click.command("clean")
def command() -> None:
    """Empty the cache of builds and runs.

    It is in the user's cache folder, or in $JUDGE_CACHE_DIR. Other files there are left alone.
    """
    folder = cache_folder()
    before_bytes = cache_bytes(folder)
    empty_cache(folder)
    freed = byte_size(max(before_bytes - cache_bytes(folder), 0))
    console.show_lines([f"Freed {freed} in {visible(str(folder))}."])
