"""A marked block in AGENTS.md."""

from pensieve.bank import templates
from pensieve.bank.folder import Bank
from pensieve.install.plan import Plan

_MARKERS = ("<!-- pensieve:agents:start -->", "<!-- pensieve:agents:end -->")
_TEMPLATE = "integrations/agents.md"


def install(bank: Bank) -> Plan:
    return _plan(bank, templates.render(_TEMPLATE))


def uninstall(bank: Bank) -> Plan:
    return _plan(bank, None)


def _plan(bank: Bank, body: str | None) -> Plan:
    plan = Plan(bank.project)
    plan.own_block(bank.project / "AGENTS.md", _MARKERS, body, [templates.render(_TEMPLATE)])
    return plan
