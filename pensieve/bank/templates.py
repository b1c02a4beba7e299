"""The text under `templates/`: prompts, note templates, presets and integration files."""

import re
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_IN_A_WHEEL, _IN_A_CHECKOUT = _PACKAGE / "templates", _PACKAGE.parent / "templates"
FOLDER = _IN_A_WHEEL if _IN_A_WHEEL.is_dir() else _IN_A_CHECKOUT


def render(template: str, /, **values: object) -> str:
    """Fill each `{{name}}` in one pass, so that a value is never read as a template."""
    text = (FOLDER / template).read_text(encoding="utf-8")
    return re.sub(r"\{\{(\w+)\}\}", lambda match: str(values[match[1]]), text) if values else text
