"""`Pensieve`: one memory bank, seen through one scope."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pensieve.api.context import Context
from pensieve.bank.folder import Bank, Listener
from pensieve.bank.note import EVIDENCE_TYPES, TYPES
from pensieve.bank.scope import clean_tags
from pensieve.errors import InputError, in_range, one_of
from pensieve.text.question import checked

if TYPE_CHECKING:
    from pensieve.answer.contents.listing import Contents
    from pensieve.answer.contents.reading import ShortNote
    from pensieve.api.banks import Banks
    from pensieve.api.capturing import Captured
    from pensieve.api.facts import Facts
    from pensieve.api.fixing import Fixed
    from pensieve.api.models import Models
    from pensieve.api.notes import Notes
    from pensieve.api.operations import Operations
    from pensieve.api.pins import PinnedNote
    from pensieve.api.quoted import Answer, RecalledNote, Why
    from pensieve.api.reflection import Reflection
    from pensieve.api.reminders import Reminders
    from pensieve.api.routes import Routes
    from pensieve.engines.ledger import Usage
    from pensieve.facts.brief import FactsBrief
    from pensieve.facts.retain import Retained
    from pensieve.install.engine import EngineSetup
    from pensieve.install.plan import Applied
    from pensieve.models.sync import Consolidated, SubmittedVerdicts, Sync
    from pensieve.search.graph import Graph
    from pensieve.search.view import View
    from pensieve.upkeep.check import Report
    from pensieve.upkeep.doctor import Diagnosis
    from pensieve.upkeep.forget import Forgotten
    from pensieve.upkeep.review.confirm import Confirmed
    from pensieve.upkeep.review.items import Review
    from pensieve.upkeep.semantic import Semantic
    from pensieve.upkeep.status import Status


def read_notes(
    context: Context, names: Sequence[str], *, all_or_none: bool = False
) -> tuple[list[ShortNote], str]:
    """Return the notes of the good names, and what is wrong with the others."""
    from pensieve.answer.contents import reading

    wanted = [checked(name, "name") for name in names]
    return context.read_each(lambda views: reading.read(views, wanted, all_or_none=all_or_none))


class _UsersBanks:
    """Gives the user's list of banks, on the class too, since it needs no open bank."""

    def __get__(self, instance: object, owner: type) -> Banks:
        from pensieve.api.banks import Banks

        return Banks()


class Pensieve:
    """Every call reconciles with the disk first. It needs no closing; threads may share it."""

    banks = _UsersBanks()

    def __init__(self, context: Context) -> None:
        self._context = context

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str] | None = None,
        *,
        tags: Sequence[str] = (),
        match: str | None = None,
        where: str | None = None,
        include_retired: bool = False,
        layers: bool = True,
    ) -> Pensieve:
        """Open the bank at `path`, else at `PENSIEVE_DIR`, else the nearest `.pensieve/` above.

        With `layers`, questions also go to the user's other banks, even outside any project.
        """
        bank = Context.anywhere(path, Listener()).bank.reloaded()
        context = Context(bank, retired=include_retired, layers=layers)
        context.layer_roots()  # It raises if there is no bank at all.
        return cls(context.narrowed(tags, match, where).for_many_calls())

    @classmethod
    def open_personal(cls) -> Pensieve:
        """Open the user's personal bank by itself, and make it if need be. Its ids have no prefix."""
        from pensieve.api import personal

        return cls(Context(personal.bank(), layers=False))

    @classmethod
    def init(cls, path: str | os.PathLike[str] | None = None, *, include: bool = True) -> Pensieve:
        """Start a bank, or adopt an existing folder, and open it.

        With `include`, a new config takes in the docs that the project already has.
        """
        from pensieve.upkeep import setup

        context = Context.placed(path, Listener())
        context.run(lambda bank: setup.init(bank, include=include))
        return cls(context.for_many_calls())

    @property
    def path(self) -> Path:
        self._context.require_project()
        return self._context.bank.root

    def scoped(
        self, tags: Sequence[str] = (), *, match: str | None = None, where: str | None = None
    ) -> Pensieve:
        """Return the same bank through a further filter. It can narrow the scope but never widen it."""
        return Pensieve(self._context.narrowed(tags, match, where))

    def contents(self, topic: str | None = None, *, page: int = 1) -> Contents:
        """Return what the bank knows, as a list of titles. With a `topic`, that part of a large bank."""
        from pensieve.answer.contents import listing

        topic = None if topic is None else checked(topic, "topic")
        return self._context.read_each(lambda views: listing.contents(views, topic, page))

    def read(self, name: str, *names: str) -> list[ShortNote]:
        """Notes in short form, each named by its id, its title, or an unmistakable part of either."""
        notes, _ = read_notes(self._context, [name, *names], all_or_none=True)
        return notes

    def recall(
        self,
        query: str,
        limit: int = 10,
        *,
        types: Sequence[str] = (),
        max_tokens: int | None = None,
        chunks: bool | None = None,
        since: str | None = None,
        until: str | None = None,
    ) -> list[RecalledNote]:
        """Return the notes that best match `query`, each with its best passages."""
        from pensieve.answer.ask.recall import recall
        from pensieve.answer.layers import lists
        from pensieve.api import quoted
        from pensieve.text.dates import day_range

        query = checked(query, "query")
        limit = in_range(limit, 1, 1000, "The limit")
        days = day_range(since, until)
        kinds = [one_of(kind, EVIDENCE_TYPES, "The type") for kind in types] or EVIDENCE_TYPES

        def search(views: list[View]) -> list[RecalledNote]:
            found = lists.merged(query, [recall(view, query, limit, kinds, days) for view in views])
            return [quoted.recalled(hits, chunks=chunks) for hits in found[:limit]]

        hits = self._context.read_each(search)
        if max_tokens is None:
            return hits
        from pensieve.engines import tokens

        max_tokens = in_range(max_tokens, 1, 1_000_000, "max_tokens")
        return list(quoted.within(hits, max_tokens, tokens.count))

    def ask(
        self,
        question: str,
        *,
        learn: bool = True,
        slow: bool = False,
        remember: bool = False,
        wrong: bool = False,
        right: str | None = None,
        engine: str | None = None,
    ) -> Answer:
        """Return a briefing. An LLM drives the exploration only when `engine` names one.

        With `wrong`, the answer that this question gets now is marked as wrong, and another sought.
        `right` is the `PATH:LINE` of a passage that answers it, which is learned as confirmed.
        """
        from pensieve.answer.ask.pipeline import Options
        from pensieve.answer.layers import answers
        from pensieve.api import quoted

        question = checked(question)
        if remember and not learn:
            raise InputError("--remember and --no-learn contradict each other. Give one.")
        if right is not None and (wrong or slow or not learn):
            raise InputError("--right cannot go with --wrong, --slow or --no-learn.")

        options = Options(slow, learn, remember, wrong, engine, right)

        def ask(views: list[View]) -> Answer:
            found = answers.ask(views, question, options)
            return quoted.answer(found, views[0].question(question).language)

        with self._context.turn(calls_an_llm=engine is not None):
            return self._context.read_each(ask)

    def facts(self, *, max_tokens: int = 2048) -> Facts:
        """Return the facts that hold now in the scope, dated, newest first. It never calls an LLM."""
        from pensieve.api.facts import listing

        max_tokens = in_range(max_tokens, 32, 32_768, "max_tokens")
        with self._context.turn():
            return self._context.read_each(lambda views: listing(views, max_tokens))

    def retain(
        self,
        text: str | Sequence[Mapping[str, Any]],
        *,
        tags: Sequence[str] = (),
        type: str = "world",
        at: str | None = None,
        document_id: str | None = None,
        append: bool = False,
        replaces: str | Sequence[str] = (),
        extract: bool = False,
        allow_secret: bool = False,
        skip_forgotten: bool = False,
        engine: str | None = None,
        personal: bool = False,
    ) -> Retained:
        """Store a fact, or a conversation given as `role` and `content` messages.

        With `extract`, an engine splits a long text into facts. `replaces` names facts it ends.
        With `append`, it continues the document `document_id` and does not replace it.
        With `personal`, it goes into the user's own bank, which is read in every project.
        """
        record: dict[str, object] = {"text": text, "tags": tags, "type": type, "at": at}
        record |= {"document_id": document_id, "append": append, "replaces": replaces}
        return self.retain_many(
            {"": record},
            extract=extract,
            allow_secret=allow_secret,
            skip_forgotten=skip_forgotten,
            engine=engine,
            personal=personal,
        )[0]

    def retain_many(
        self,
        records: Iterable[Mapping[str, Any]] | Mapping[str, Mapping[str, Any]],
        *,
        extract: bool = False,
        allow_secret: bool = False,
        skip_forgotten: bool = True,
        engine: str | None = None,
        personal: bool = False,
    ) -> list[Retained]:
        """Store facts, each with the arguments of `retain` as keys. If one is bad, none is stored.

        Given as a mapping, each record's key is how an error names it.
        """
        from pensieve.api import personal as personal_bank
        from pensieve.engines.choice import choose
        from pensieve.facts import retain
        from pensieve.facts.records import checked_all

        if not isinstance(records, Mapping):
            records = {f"Record {number}": record for number, record in enumerate(records, 1)}
        facts = checked_all(list(records.items()), allow_secret=allow_secret)
        context = personal_bank.chosen(self._context, personal)
        facts = [
            fact._replace(replaces=personal_bank.linkable(self._context, fact.replaces, personal))
            for fact in facts
        ]

        def store(bank: Bank) -> list[Retained]:
            choice, scope = choose(bank, engine), context.effective_scope(bank)
            if extract:
                choice.require_readable(bank, "facts/new.md")
            extractor = choice if extract else None
            return retain.retain(bank, scope, facts, extractor, skip_forgotten=skip_forgotten)

        with self._context.turn(calls_an_llm=extract):
            return [personal_bank.shown(context, result) for result in context.run(store)]

    def capture(
        self,
        transcript: str | os.PathLike[str],
        *,
        tags: Sequence[str] = (),
        dry_run: bool = False,
        engine: str | None = None,
        page: int = 1,
    ) -> Captured:
        """Have an LLM draft entries from an agent's transcript, into `short-term/`.

        With no LLM, nothing is written: `brief` has a `page` of the conversation for the caller.
        """
        from pensieve.api.capturing import Capture

        return Capture(self._context, tags, engine, dry_run=dry_run).one(Path(transcript), page)

    def capture_all(
        self,
        *,
        tags: Sequence[str] = (),
        dry_run: bool = False,
        engine: str | None = None,
        done: str | None = None,
    ) -> Captured:
        """Like `capture`, for what is unread of this project's conversations, oldest first.

        With no LLM, `brief` has the next page. Give its `receipt` as `done` to count it as read.
        """
        from pensieve.api.capturing import Capture

        return Capture(self._context, tags, engine, dry_run=dry_run).all(done)

    def forget(
        self, id: str | None = None, *, tags: Sequence[str] = (), dry_run: bool = False
    ) -> Forgotten:
        """Delete a fact or an entry, or every note that has all of `tags`, and what was derived."""
        from pensieve.api import personal
        from pensieve.install import claude_memory
        from pensieve.upkeep import forget

        if (id is None) == (not tags):
            raise InputError("Name the note to forget, or give --tag; one or the other.")
        context, name = personal.home_of(self._context, id or "")
        if tags:
            personal.warn_of_tagged(context, clean_tags(tags))
            if context.scope is None:  # Like any filter, they replace the default scope.
                context = context.unscoped()

        def work(view: View) -> Forgotten:
            if tags:
                return forget.by_tags(view, clean_tags(tags), dry_run=dry_run)
            return forget.by_name(view, name, dry_run=dry_run)

        if dry_run:
            return personal.shown(context, context.with_retired().read(work))
        forgotten = context.with_retired().write(work)
        context.run(claude_memory.drop_copied_routes)
        return personal.shown(context, forgotten)

    def _swept(self, *, personal: bool = False) -> Context:
        """Return the bank to consolidate, rid of what a merge brought back of forgotten notes."""
        from pensieve.api import personal as personal_bank
        from pensieve.bank import tombstones

        context = personal_bank.chosen(self._context, personal)
        if (context.bank.root / tombstones.FILE).exists():
            from pensieve.upkeep import forget

            context.write(forget.sweep)
        return context

    def consolidate(
        self,
        *,
        refresh: bool = True,
        wait: bool = False,
        engine: str | None = None,
        personal: bool = False,
    ) -> Consolidated:
        """Fold the scope's new facts into observations, and queue its models that auto-refresh."""
        from pensieve.engines.choice import choose
        from pensieve.models import sync

        context = self._swept(personal=personal)
        return context.run(
            lambda bank: sync.consolidate_now(
                bank, choose(bank, engine), refresh=refresh, wait=wait, scope=context.scope
            )
        )

    def consolidate_brief(self, *, personal: bool = False) -> FactsBrief:
        """Return the facts in scope that nobody has judged, among those around them, for you to judge."""
        from pensieve.api import personal as personal_bank
        from pensieve.facts.brief import brief

        flags = ["--personal"] if personal else []
        command = self._context.command("consolidate", "--submit", "-", *flags)
        return personal_bank.chosen(self._context, personal).read(lambda view: brief(view, command))

    def consolidate_submit(
        self,
        submission: Mapping[str, Any],
        *,
        refresh: bool = True,
        wait: bool = False,
        engine: str | None = None,
        personal: bool = False,
    ) -> SubmittedVerdicts:
        """Store your `verdicts` on the brief that `basis` names, and consolidate with them."""
        from pensieve.engines.choice import choose
        from pensieve.models import sync

        def submit(bank: Bank) -> SubmittedVerdicts:
            scope, choice = context.effective_scope(bank), choose(bank, engine)
            return sync.submit_verdicts(bank, scope, submission, choice, refresh=refresh, wait=wait)

        context = self._swept(personal=personal)
        return context.run(submit)

    def reflect(
        self,
        question: str,
        *,
        max_tokens: int = 2048,
        schema: Mapping[str, Any] | None = None,
        since: str | None = None,
        until: str | None = None,
        engine: str | None = None,
    ) -> Reflection:
        """Return one cited answer. With `since` or `until`, only from the notes dated in that period."""
        from pensieve.api.reflection import reflection
        from pensieve.text.dates import day_range

        question, max_tokens = checked(question), in_range(max_tokens, 32, 8192, "max_tokens")
        days = day_range(since, until)
        return self._context.read_each(
            lambda views: reflection(views, question, max_tokens, schema, engine, days)
        )

    def sync(self, *, engine: str | None = None) -> Sync:
        """Do one pass of what `pensieve watch` does."""
        from pensieve.engines.choice import choose
        from pensieve.models import sync

        context = self._swept()
        return context.run(lambda bank: sync.sync(bank, choose(bank, engine), context.scope))

    def status(self) -> Status:
        """Return what the bank holds, and what needs attention."""
        from pensieve.upkeep.status import status

        return self._context.read(status)

    def graph(self, types: Sequence[str] = ()) -> Graph:
        """Entries, models and slow notes with their links; other types when they are named."""
        from pensieve.search import graph

        kinds = [one_of(kind, TYPES, "The type") for kind in types] or graph.CURATED
        return self._context.read(lambda view: graph.build(view, kinds))

    def why(self, path: str, *paths: str) -> Why:
        """Return the notes, models and commits that concern source files, or `path::symbol`s."""
        from pensieve.api import quoted

        return self._context.read_each(lambda views: quoted.why(views, [path, *paths]))

    def pin(self, *ids: str) -> list[PinnedNote]:
        """Pin the citations that have no pin, as of the commit that last changed each note."""
        from pensieve.api.pins import pin

        return pin(self._context, ids)

    def review(self, id: str | None = None) -> Review:
        """Return what needs a reader, with the evidence and the commands. For one `id`, no diff is cut."""
        from pensieve.api.notes import named
        from pensieve.notes import bookmarks
        from pensieve.upkeep.review.items import review, review_one

        if id is None:
            waiting = self._context.run(bookmarks.waiting)
            return self._context.read(review)._replace(conversations=len(waiting))
        return self._context.read(
            lambda view: review_one(view, view.find(id) or named(view, id, "review"))
        )

    def fix(self, *, dry_run: bool = False, engine: str | None = None) -> Fixed:
        """Settle what needs no reader, and have the LLM engine, if there is one, read the rest."""
        from pensieve.api.fixing import fix

        return fix(self._context, engine, dry_run=dry_run)

    def confirm(self, id: str) -> Confirmed:
        """Record that a note still holds for the present code. None of its words change."""
        from pensieve.api import personal
        from pensieve.api.notes import named
        from pensieve.upkeep.review.confirm import confirm

        context, name = personal.home_of(self._context, id)
        confirmed = context.write(lambda view: confirm(view, named(view, name, "confirm")))
        return personal.shown(context, confirmed)

    def check(self, *, staged: bool = False, since: str | None = None) -> Report:
        """Find stale models, and notes that no longer fit the code, or the `staged` change."""
        from pensieve.upkeep.check import check

        return self._context.read(lambda view: check(view, staged=staged, since=since))

    def doctor(self, *, fix: bool = False, dry_run: bool = False, probe: bool = False) -> Diagnosis:
        """Examine the bank's structure. With `probe`, also make one small request to the engine."""
        from pensieve.upkeep import doctor

        act = self._context.read if dry_run else self._context.write
        repairs = act(lambda view: doctor.repair(view, dry_run=dry_run)) if fix or dry_run else []
        return self._context.read(lambda view: doctor.diagnose(view, repairs, probe=probe))

    def install_semantic(self) -> Semantic:
        """Fetch the embedding model that suits the bank's language, switch it on, and embed."""
        from pensieve.upkeep import semantic

        return self._context.unscoped().read(semantic.install)

    def uninstall_semantic(self) -> Semantic:
        """Switch embeddings off. The model stays in the user's cache, for other banks."""
        from pensieve.upkeep import semantic

        return self._context.run(semantic.uninstall)

    def install_agent(self, name: str, *, dry_run: bool = False) -> Applied:
        """Set the project up for claude, codex, gemini, cursor, copilot or opencode."""
        from pensieve.install import agents

        return self._context.run(lambda bank: agents.install(bank, name).carry_out(dry_run))

    def uninstall_agent(self, name: str, *, dry_run: bool = False) -> Applied:
        """Undo `install_agent`. What a person wrote in the agent's files stays as it was."""
        from pensieve.install import agents

        return self._context.run(lambda bank: agents.uninstall(bank, name).carry_out(dry_run))

    def install_engine(self, name: str) -> EngineSetup:
        """Try an engine once and, if it answers, save it as this user's choice for all projects."""
        from pensieve.install import engine

        return self._context.run(lambda bank: engine.apply(engine.install(bank, name)))

    def uninstall_engine(self) -> EngineSetup:
        """Remove this user's choice of engine."""
        from pensieve.install import engine

        return self._context.run(lambda _: engine.apply(engine.uninstall()))

    def usage(self, days: int = 30) -> Usage:
        """Return the LLM calls made from this checkout."""
        from pensieve.engines.ledger import Ledger

        return self._context.run(lambda bank: Ledger(bank).usage(in_range(days, 1, 36_500, "days")))

    @property
    def models(self) -> Models:
        from pensieve.api.models import Models

        return Models(self._context)

    @property
    def operations(self) -> Operations:
        from pensieve.api.operations import Operations

        return Operations(self._context)

    @property
    def notes(self) -> Notes:
        from pensieve.api.notes import Notes

        return Notes(self._context)

    @property
    def reminders(self) -> Reminders:
        from pensieve.api.reminders import Reminders

        return Reminders(self._context)

    @property
    def routes(self) -> Routes:
        from pensieve.api.routes import Routes

        return Routes(self._context)
