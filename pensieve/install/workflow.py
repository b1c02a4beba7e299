"""The GitHub Actions workflow."""

import json

from pensieve.bank import templates
from pensieve.bank.folder import Bank
from pensieve.errors import InputError
from pensieve.install.plan import Plan

_FILE = ".github/workflows/pensieve.yml"
_SECRETS = {
    "auto": "ANTHROPIC_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "claude-code": "ANTHROPIC_API_KEY",
    "openai": "OPENAI_API_KEY, OPENAI_BASE_URL or both",
}


def install(bank: Bank, source: str | None) -> Plan:
    top = bank.top
    folder = bank.root.relative_to(top).as_posix()
    if "${{" in f"{folder} {source}":
        raise InputError(
            "The bank's path and --source may not hold `${{`, which GitHub would evaluate."
        )
    plan = Plan(top)
    # The distribution is not on PyPI, and a name that nobody has registered is not safe to install by default.
    origin = json.dumps(source) if source else "${{ vars.PENSIEVE_SOURCE }}"
    plan.own_file(
        top / _FILE,
        templates.render("integrations/workflow.yml", bank=json.dumps(folder), source=origin),
    )
    if not source:
        plan.notices.append(
            "Set the repository variable PENSIEVE_SOURCE to what pip should install, such as a git+https URL."
        )
    if secret := _SECRETS.get(bank.config.engine):
        plan.notices.append(f"For repairs and refreshes by an LLM, add the secret {secret}.")
    plan.notices.append("Allow Actions to create pull requests.")
    return plan


def uninstall(bank: Bank) -> Plan:
    plan = Plan(bank.top)
    plan.own_file(plan.project / _FILE, None)
    return plan
