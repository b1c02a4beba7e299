"""The text under `templates/`: prompts, note templates, presets and integration files."""

import re
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_IN_A_WHEEL, _IN_A_CHECKOUT = _PACKAGE / "templates", _PACKAGE.parent / "templates"
FOLDER = _IN_A_WHEEL if _IN_A_WHEEL.is_dir() else _IN_A_CHECKOUT


def render(template: str, /, **values: object) -> str:
    """Return a template with each `{{name}}` filled in. One pass, so values are never expanded."""
    text = (FOLDER / template).read_text(encoding="utf-8")
    return re.sub(r"\{\{(\w+)\}\}", lambda match: str(values[match[1]]), text) if values else text


def prompt(name: str, data: str = "") -> str:
    """Return the prompt for some JSON `data`.

    A rule that opens with "+ `key`" needs that key. A line `@name` stands for that prompt.
    """

    def if_needed(rule: re.Match[str]) -> str:
        return f"-{rule[1]}" if f'"{rule[2]}":' in data else ""

    text = re.sub(
        r"(?m)^@(\w+)\n", lambda line: prompt(line[1], data), render(f"prompts/{name}.md")
    )
    return re.sub(r"(?m)^\+( `(\w+)`.*\n(?:  .*\n)*)", if_needed, text)
