"""The JSON Schemas of the YAML files, for editors."""

from pathlib import Path

NAMES = ("judge", "problem", "cases")


def schema_path(name: str) -> Path:
    """Where the schema of NAME.yaml is installed."""
    return Path(__file__).parent.parent / "schemas" / f"{name}.schema.json"


def editor_settings() -> dict[str, dict[str, str]]:
    """The setting with which the YAML language server finds each file's schema."""
    return {"yaml.schemas": {schema_path(name).as_uri(): f"{name}.yaml" for name in NAMES}}
