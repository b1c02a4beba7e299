"""A marked block in AGENTS.md."""

from pensieve.bank import templates
from pensieve.bank.folder import Bank
from pensieve.install.plan import Plan

_MARKERS = ("<!-- pensieve:agents:start -->", "<!-- pensieve:agents:end -->")
_TEMPLATE = "integrations/agents.md"
# A block in any of these wordings is as Pensieve wrote it, and so may be replaced.
_WORDINGS = (_TEMPLATE, "integrations/agents.0.2.0.md", "integrations/agents.format-1.md")


def install(bank: Bank) -> Plan:
    return _plan(bank, templates.render(_TEMPLATE))


def uninstall(bank: Bank) -> Plan:
    return _plan(bank, None)


def _plan(bank: Bank, body: str | None) -> Plan:
    plan = Plan(bank.project)
    plan.own_block(
        bank.project / "AGENTS.md", _MARKERS, body, list(map(templates.render, _WORDINGS))
    )
    return plan
