"""The types of the results, for annotations. It loads every package, so import it for typing only."""

from pensieve.answer.routes.by_hand import RouteInfo
from pensieve.api.banks import BankInfo
from pensieve.api.capturing import CaptureBrief, Captured
from pensieve.api.fixing import Fixed
from pensieve.api.notes import Written
from pensieve.api.quoted import Answer, Line, Mention, RecalledNote
from pensieve.code.commits import Commit
from pensieve.facts.consolidate import Consolidation
from pensieve.facts.retain import Retained
from pensieve.install.plan import Plan
from pensieve.models.agent_submissions import Submitted
from pensieve.models.erasure import ModelLoss
from pensieve.models.operations import Operation
from pensieve.models.refresh import RefreshPlan
from pensieve.models.sync import Consolidated, Sync
from pensieve.notes.capture import Draft
from pensieve.notes.entries import NoteInfo
from pensieve.notes.pages import TranscriptQuote
from pensieve.notes.pinning import Unpinned
from pensieve.upkeep.findings import Finding
from pensieve.upkeep.forget import Forgotten
from pensieve.upkeep.review.cases import Repair
from pensieve.upkeep.review.evidence import Evidence
from pensieve.upkeep.review.items import Item
from pensieve.upkeep.setup import Setup
from pensieve.upkeep.status import Status

__all__ = [
    "Answer", "BankInfo", "CaptureBrief", "Captured", "Commit", "Consolidated", "Consolidation",
    "Draft", "Evidence", "Finding", "Fixed", "Forgotten", "Item", "Line", "Mention",
    "ModelLoss", "NoteInfo", "Operation", "Plan", "RecalledNote", "RefreshPlan", "Repair",
    "Retained", "RouteInfo", "Setup", "Status", "Submitted", "Sync", "TranscriptQuote", "Unpinned", "Written",
]  # fmt: skip
