"""The text under `templates/`: prompts, note templates, presets and integration files."""

import re
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the folder inside the package; a checkout has it beside the package.
FOLDER = (
    _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"
)


def render(template: str, /, **values: object) -> str:
    """Fill each `{{name}}` in one pass, so that a value is never read as a template."""
    text = (FOLDER / template).read_text(encoding="utf-8")
    return re.sub(r"\{\{(\w+)\}\}", lambda match: str(values[match[1]]), text) if values else text
