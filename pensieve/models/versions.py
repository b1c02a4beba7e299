"""Where a model's earlier versions lie."""

import re

from pensieve.bank.folder import Bank


def folder(model_id: str) -> str:
    return f"models/.history/{model_id}"


def files(bank: Bank, model_id: str) -> dict[str, str]:
    """Return each version's path in the bank by its file name, oldest first."""
    names = (path.name for path in bank.path(folder(model_id)).glob("*.md"))
    numbered = (name for name in names if re.fullmatch(r"\d+-\w+\.md", name))
    return {
        name: f"{folder(model_id)}/{name}" for name in sorted(numbered, key=lambda n: (len(n), n))
    }
