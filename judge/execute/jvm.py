"""Java's rules about names: what a source must be called, and which class to start."""

import re
from pathlib import Path

from judge.languages import LANGUAGES

_TOP_LEVEL = re.compile(
    r"[{}]|\bpublic\s+(?:(?:final|abstract|strictfp|sealed)\s+)*"
    r"(?:class|interface|enum|record)\s+([\w$]{1,200})"
)


def public_class(source: bytes) -> str | None:
    depth = 0
    for match in _TOP_LEVEL.finditer(LANGUAGES["java"].code_in(source)):
        if match[1] and depth == 0:
            return match[1]
        depth += (match[0] == "{") - (match[0] == "}")
    return None


def main_class(folder: Path, entry: str) -> str:
    """The compiled class with a main method, the one named as the source or `Main` first."""
    expected = Path(entry).stem
    found = [
        ".".join(path.relative_to(folder).with_suffix("").parts)
        for path in sorted(folder.rglob("*.class"))
        if b"\x00\x04main" in (code := path.read_bytes()) and b"([Ljava/lang/String;)V" in code
    ]
    # A helper in a file of its own may have a main method too, to test itself.
    helpers = {path.stem: 3 for path in folder.rglob("*.java")}
    ranks = {"Main": 1} | helpers | {expected: 0}
    return min(found, key=lambda name: ranks.get(name.rpartition(".")[2], 2), default=expected)
