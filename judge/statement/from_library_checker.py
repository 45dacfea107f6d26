"""Library Checker's task.md as plain Markdown: in English, with its parameters filled in."""

import re
import tomllib

_LANGUAGE = re.compile(r"@\{lang\.(\w+)\}\n?")
_FIELD = re.compile(r"@\{(keyword|param|example)\.(\w+)\}")
# The samples are shown after the statement, so one is named here only if a remark follows it.
_BARE_EXAMPLE = re.compile(r"@\{example\.\w+\}\s*(?=@\{example\.|\Z)")
_LAST_HEADING = re.compile(r"^#+ *@\{keyword\.sample\}\s*\Z", re.MULTILINE)


def task_to_markdown(task: str, info: str) -> str:
    """`info` is the text of the info.toml beside it, which has been checked."""
    params = tomllib.loads(info).get("params", {})
    parts = ["end", *_LANGUAGE.split(task)]
    shown = ("end", "en" if "en" in parts[::2] else "ja")
    text = "".join(part for tag, part in zip(parts[::2], parts[1::2], strict=True) if tag in shown)

    def filled(field: re.Match[str]) -> str:
        kind, name = field.groups()
        if kind == "param":
            return str(params.get(name, name))
        return name.capitalize() if kind == "keyword" else f"**{name}**"

    return _FIELD.sub(filled, _LAST_HEADING.sub("", _BARE_EXAMPLE.sub("", text)))
