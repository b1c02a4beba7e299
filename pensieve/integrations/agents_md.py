"""A marked block in AGENTS.md."""

from pensieve.bank import templates
from pensieve.bank.folder import Bank
from pensieve.integrations.changes import Plan

_MARKERS = ("<!-- pensieve:agents:start -->", "<!-- pensieve:agents:end -->")


def install(bank: Bank) -> Plan:
    return _plan(bank, templates.render("integrations/agents.md"))


def uninstall(bank: Bank) -> Plan:
    return _plan(bank, None)


def _plan(bank: Bank, body: str | None) -> Plan:
    plan = Plan(bank.project)
    plan.block(bank.project / "AGENTS.md", _MARKERS, body)
    return plan
