"""What bears on each part of a standing question: passages of entries, and timelines of facts."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile

from pensieve.bank import roles
from pensieve.bank.note import ENTRY_TYPES, FACT_TYPES, Note
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.select import changes, choose, standing, statements, timeline, weights
from pensieve.select.confidence import bears
from pensieve.select.ranker import Match, Ranker, best_first
from pensieve.select.standing import Part, as_phrase
from pensieve.select.statements import Statement, Thread
from pensieve.text.prose import prose
from pensieve.text.question import Question, Term
from pensieve.text.terms import content_terms, terms

# Words that ask for a kind of note or passage, which need not itself hold the word.
_WARNINGS = frozenset(terms("pitfall trap gotcha caveat")) | {"陷阱", "踩坑"}
_DECISIONS = frozenset(terms("decision")) | {"决策", "决定"}
_MAXIMS = frozenset(terms("maxim rule convention principle")) | {"规则", "约定", "规范", "原则"}
_KINDS = _WARNINGS | _DECISIONS | _MAXIMS
_ASKING_FOR_A_KIND = "必须|遵守|遵循|已知|常见|做过|做出"
# Words that add no topic to a question about someone.
_EVERYTHING = frozenset(
    terms(
        "know summary summarise summarize overview describe everything information person user "
        "总结 介绍 情况 用户 她 他"
    )
)

# Kinds of talk that a query can leave out, each by its names, and how such talk gives itself away.
_CHATTER = (
    r"(?i)\b(?:lol|lmao|ha(?:ha)+|small ?talk|chit-?chat|jok(?:ed|ing))\b|哈哈|闲聊|寒暄|玩笑"
)
_HEDGE = (
    r"(?i)\b(?:might|maybe|perhaps|possibly|probably|guess(?:es|ing)?|rumou?r(?:s|ed)?|speculat\w+"
    r"|unconfirmed|unverified|not (?:yet )?(?:confirmed|sure))\b"
    r"|(?<![不尽])可能|也许|或许|听说|据说|传闻|[猜推]测|[未没](?:有|经)?(?:确认|证实)"
)
_ENDING = (
    r"(?i)\b(?:no longer|any ?more|stop(?:ped)?|quit|cancel+ed|called off|dropped|gave up|left"
    r"|abandoned|postponed|finished)\b|不再|取消|放弃|停止|推迟|结束|退出|戒[了掉]"
)
_SIGNPOST = (
    r"(?i)^\W*(?:this (?:page|section|guide|document)\b|本[页节文章])"
    r"|^[^`]*(?:\b(?:see|refer to)\b|[参详]见|参[考阅])[^`]*\]\("
)
_READERS_PROJECT = (
    r"(?i)\byour (?:own )?(?:project|app|application|site)|[你您]的(?:项目|应用|站点)"
)
_PRONOUN = r"(?i)(?:s?he|they|his|her|their)\b|[他她]"
_SOMEONES = r"\w+['’]s (\w+(?: \w+)?)|\w{1,4} ?的(\w\w)"


class Section(Record):
    title: str
    passages: list[Match]  # Those that must not be crowded out come first.
    threads: list[Thread]  # Newest first.


class Evidence(Record):
    sections: list[Section]
    gaps: list[str]  # The titles of the parts that nothing bears on.
    ranked: list[Match]  # All that shares anything with the question, for an LLM to judge.


class _Found(Record):
    worth: float
    match: Match
    ranker: Ranker  # The search that found it.

    @property
    def place(self) -> tuple[str, int]:
        return self.match.note.id, self.match.position


def gather(
    view: View,
    query: str,
    types: Collection[str],
    *,
    look_for: Sequence[str] = (),
    urgent: Collection[str] = (),
) -> Evidence:
    """`look_for` are further words to search for. `urgent` notes are what a refresh is for."""
    asked = standing.read(query, look_for)
    wanted = [asked.subject, *(part.searches[0] for part in asked.parts)]
    whole = Ranker(view, " ".join(wanted), types)
    ranked = whole.search(notes=weights.EVIDENCE_NOTES)
    search = _Search(whole, _subject(whole, asked.subject, ranked), asked.exclusions, urgent)
    found = [search.for_part(part) for part in asked.parts]
    homes = _each_in_one_part(found)
    taken = {one.match.note.id for own in homes for one in own}
    sections = []
    for part, own in zip(asked.parts, homes, strict=True):
        entries = [one.match for one in own if _is_entry(one.match)]
        facts = [one for one in own if not _is_entry(one.match)]
        said = [s for one in facts for s in timeline.said_in(one.ranker, one.match)]
        for match in search.follow_ups(said):
            if match.note.id not in taken:
                taken.add(match.note.id)
                said += timeline.said_in(whole, match)
        passages = choose.distinct(view, _most_pressing_first(entries, urgent))
        sections.append(Section(part.title, passages, statements.threads(view, said)))
    gaps = [part.title for part, own in zip(asked.parts, found, strict=True) if not own]
    return Evidence(sections, gaps, ranked)


class _Search:
    """What the searches for the parts of one question have in common."""

    def __init__(
        self, whole: Ranker, subject: Question, exclusions: Sequence[Part], urgent: Collection[str]
    ) -> None:
        self._whole, self._view, self._subject = whole, whole.view, subject
        self._unwanted = [(part, self._ranker(part.title)) for part in exclusions]
        notes = sorted(self._view.notes(whole.types), key=lambda note: note.date, reverse=True)
        self._facts = [note for note in notes if note.type in FACT_TYPES]
        self._urgent = [note for note in notes if note.id in urgent][: weights.EVIDENCE_NOTES]
        self._newest = [note for note in notes[: weights.NEWEST_NOTES] if note.date]

    def for_part(self, part: Part) -> list[_Found]:
        """Each passage that bears on the part, once, and the best first."""
        ranker = self._ranker(part.searches[0])
        found = list(self._by_question(ranker))
        for text in part.searches[1:]:  # A scrap of a sentence has words, but little meaning.
            found += self._by_question(Ranker(self._view, text, ranker.types, by_meaning=False))
        for hint in part.hints:
            found += self._by_hint(hint, ranker)
        best: dict[tuple[str, int], _Found] = {}
        for one in sorted(found, key=lambda one: (-one.worth, one.place)):
            best.setdefault(one.place, one)
        on_subject = (one for one in best.values() if self._is_on_subject(one.match))
        return [one for one in on_subject if not self._is_excluded(one.match)]

    def follow_ups(self, said: Sequence[Statement]) -> Iterator[Match]:
        """Later facts under the same tags that may tell what became of these."""
        whole, view = self._whole, self._view
        types = [kind for kind in timeline.TYPES if kind in whole.types]
        for statement in said[: weights.EVIDENCE_NOTES]:
            tags = view.require(statement.source).tags
            everyones = self._subject.stems.union(terms(" ".join(tags or ())))
            rare = timeline.particulars(whole, statement.text) - everyones
            for match in whole.judge(view.matching(sorted(rare), types, weights.FEW_NOTES * 2)):
                when = match.note.date, view.content(match.note).moment
                if when <= statement.order[:2] or match.note.tags != tags:
                    continue
                text = whole.passage(match).text
                if not timeline.is_remembered(whole, match) or self._is_excluded(match):
                    continue
                if _follows_up(view, text, statement.text, rare):
                    yield match

    def _ranker(self, text: str) -> Ranker:
        if text == self._whole.question.text.strip():
            return self._whole
        return Ranker(self._view, text, self._whole.types)

    def _candidates(self, ranker: Ranker) -> tuple[list[Match], list[Match]]:
        """Passages of entries, and of facts. New notes are among them however they rank."""
        matches = ranker.search(notes=weights.EVIDENCE_NOTES)
        for note in (*self._urgent, *self._newest):
            matches += ranker.best_in(note)
        matches = best_first(set(matches))
        facts = [match for match in matches if timeline.is_remembered(ranker, match)]
        return list(filter(_is_entry, matches)), facts

    def _by_question(self, ranker: Ranker) -> Iterator[_Found]:
        entries, facts = self._candidates(ranker)
        question = ranker.question
        is_broad = question.words_held(question.stems) < 2
        yield from self._passages(ranker, entries, is_broad=is_broad)
        topic = [term for term in question.terms if not term.credit(self._subject.stems)]
        if ranker is self._whole and self._asks_for_everything(topic):
            in_scope = self._facts[: weights.EVIDENCE_NOTES] if self._view.scope.filters else []
            facts += (match for note in in_scope for match in ranker.best_in(note))
            earnest = (m for m in facts if not re.search(_CHATTER, ranker.passage(m).text))
            yield from (_Found(0.0, match, ranker) for match in earnest)
        else:
            facts = self._judged_without_the_subject(ranker, facts)
            yield from self._on_topic(ranker, facts, Question(question.text, tuple(topic)))

    def _asks_for_everything(self, topic: Sequence[Term]) -> bool:
        """As in "Summarise Alice", or "What do we know about her?" within her scope."""
        scope = self._view.scope
        idle = _EVERYTHING.union(terms(" ".join(scope.named_tags())))
        is_about_someone = bool(self._subject.terms) or scope.filters
        return is_about_someone and all(term.stem in idle for term in topic)

    def _judged_without_the_subject(self, ranker: Ranker, facts: list[Match]) -> list[Match]:
        """A name that both hold brings any fact near to the question in meaning."""
        text = ranker.question.text
        for term in self._subject.terms:
            text = text.replace(term.word, "")
        if not (facts and ranker.knows_meaning) or text == ranker.question.text:
            return facts
        return self._ranker(text).judge(match.place for match in facts)

    def _by_hint(self, hint: str, part: Ranker) -> Iterator[_Found]:
        """A hint is only a likely word, so it must stand as written, and be said in earnest."""
        ranker = Ranker(self._view, hint, part.types, by_meaning=False)
        if not ranker.query.present:
            return
        entries, facts = self._candidates(ranker)
        entries = [match for match in entries if _is_hinted_at(ranker, match)]
        yield from self._passages(ranker, entries, is_broad=True)
        for match in facts:
            text = ranker.passage(match).text
            if as_phrase(hint) not in as_phrase(text) or re.search(_CHATTER, text):
                continue
            if not _is_about_a_relative(ranker.question, text):
                (judged,) = part.judge([match.place])
                worth = judged.signals.meaning + (1 + judged.signals.cover) * weights.FACT_WORDS
                yield _Found(worth, judged, ranker)

    def _passages(
        self, ranker: Ranker, matches: Sequence[Match], *, is_broad: bool
    ) -> Iterator[_Found]:
        """The best that bear on it, and with them what made a model stale and what is newest."""
        for match in _of_the_kind_asked_for(ranker):
            yield _Found(match.score + weights.KIND_ASKED_FOR, match, ranker)
        bearing = [match for match in matches if _is_evidence(ranker, match, is_broad=is_broad)]
        if is_broad:
            bearing = _without_subject_matter(bearing)
        newest = max((match.note.date for match in bearing), default="")
        for match in bearing:
            is_news = match.note in self._urgent or (newest and match.note.date == newest)
            if is_news or match.score >= bearing[0].score * weights.EVIDENCE_CLOSE:
                for one in _with_its_section(ranker, match):
                    if not _is_signpost(ranker, one):
                        yield _Found(match.score, one, ranker)

    def _on_topic(
        self, ranker: Ranker, facts: Sequence[Match], topic: Question
    ) -> Iterator[_Found]:
        """The facts that are about as near to the topic as the best, by words or by meaning."""
        best_cover = max((topic.coverage(match.held) for match in facts), default=0.0)
        best_meaning = max((match.signals.meaning for match in facts), default=0.0)
        least_meaning = max(weights.FACT_EVIDENCE_NEAR, best_meaning * weights.FACT_EVIDENCE_CLOSE)
        for match in facts:
            cover, meaning = topic.coverage(match.held), match.signals.meaning
            words = topic.words_held(match.held)
            is_news = match.note in self._urgent or match.note in self._newest[:1]
            is_near_the_best = cover >= best_cover * weights.FACT_EVIDENCE_RIVAL
            is_covered = (words > 0 and cover >= weights.FACT_COVER) or _holds_most_words(
                topic, match
            )
            by_words = is_covered and (is_near_the_best or is_news)
            text = ranker.passage(match).text
            if words < 2 and re.search(_CHATTER, text):
                continue
            if (by_words or meaning >= least_meaning) and not _is_about_a_relative(topic, text):
                yield _Found(meaning + cover * weights.FACT_WORDS, match, ranker)

    def _is_on_subject(self, match: Match) -> bool:
        """Within someone's scope, a fact that opens with a pronoun is taken to mean them."""
        if not self._subject.terms:
            return True
        if self._view.scope.filters and re.match(_PRONOUN, self._whole.passage(match).text):
            return True
        in_tags = terms(" ".join(match.note.tags or ()))
        held = [*self._view.terms(match.note.row).stored.split(), *in_tags]
        return self._subject.coverage(held) >= 0.5

    def _is_excluded(self, match: Match) -> bool:
        return any(_is_of(part, ranker, match) for part, ranker in self._unwanted)


def _is_entry(match: Match) -> bool:
    return match.note.type in ENTRY_TYPES


def _subject(whole: Ranker, named: str, ranked: Sequence[Match]) -> Question:
    """The terms that say whom the question is about, as far as the bank knows them."""
    found = Question.parse(named).names or whole.question.names or Question.parse(named).terms
    return Question(named, tuple(t for t in found if any(t.credit(m.held) for m in ranked)))


def _each_in_one_part(found: Sequence[Sequence[_Found]]) -> list[list[_Found]]:
    """A passage goes to the part that it bears on most, or to one that would else be empty."""
    offers = [(number, one) for number, own in enumerate(found) for one in own]
    homes: dict[tuple[str, int], int] = {}
    for number, one in sorted(offers, key=lambda offer: -offer[1].worth):
        homes.setdefault(one.place, number)
    for number, one in offers:
        housed = list(homes.values())
        if number not in housed and housed.count(homes[one.place]) > 1:
            homes[one.place] = number
    return [[one for one in own if homes[one.place] == at] for at, own in enumerate(found)]


def _most_pressing_first(matches: Sequence[Match], urgent: Collection[str]) -> list[Match]:
    """What a refresh is for, then the newest evidence, then the rest as they came."""
    best_of_each: dict[Note, Match] = {}
    for match in matches:
        best_of_each.setdefault(match.note, match)
    by_age = sorted(best_of_each.values(), key=lambda match: match.note.date, reverse=True)
    pressing = [match for match in by_age if match.note.id in urgent][: weights.URGENT]
    return list(dict.fromkeys([*pressing, *by_age[:1], *matches]))


def _is_evidence(ranker: Ranker, match: Match, *, is_broad: bool) -> bool:
    """One word proves nothing in a long text, so it must be what the passage is about."""
    signals = match.signals
    if (
        signals.sidelined
        or signals.links > weights.MOSTLY_LINKS
        or not bears(ranker.question, match)
    ):
        return False
    is_covered = signals.cover >= weights.EVIDENCE_COVER
    if is_broad:
        is_stated = match.role in roles.CONCLUSIONS or _opens_with_it(ranker, match)
        return _is_headed(match) or (is_covered and is_stated)
    is_near = signals.meaning >= weights.SAME_IN_MEANING
    return is_covered or is_near or _holds_most_words(ranker.question, match)


def _opens_with_it(ranker: Ranker, match: Match) -> bool:
    """As "The licence is MIT." does, where few notes speak of a licence."""
    first = "".join(ranker.view.terms(match.note.row)[match.position].body.split()[:1])
    return first in ranker.query.known and ranker.query.frequency(first).notes <= weights.FEW_NOTES


def _holds_most_words(question: Question, match: Match) -> bool:
    """Cover slights the words that every note holds, though they may be the very subject."""
    held = question.words_held(match.held)
    return held > 1 and held >= question.words_held(question.stems) * weights.MOST_WORDS


def _is_headed(match: Match) -> bool:
    """Whether the passage opens a section, or a note, whose name is mostly the question."""
    return bool(match.signals.opens) and match.signals.named >= weights.EVIDENCE_NAMED


def _without_subject_matter(matches: Sequence[Match]) -> list[Match]:
    """A word in many headings is what a manual is about. Then only the word alone will do."""
    headed = [
        match for match in matches if not match.role and match.signals.named < weights.NAMED_EXACTLY
    ]
    return [
        match for match in matches if len(headed) <= weights.FEW_HEADINGS or match not in headed
    ]


def _with_its_section(ranker: Ranker, match: Match) -> list[Match]:
    """A section that is headed by the question is all evidence, unless it is summed up."""
    if not _is_headed(match) or match.role:
        return [match]
    passages = ranker.view.content(match.note).passages
    path = passages[match.position].headings
    following = range(match.position, min(len(passages), match.position + weights.SECTION_PASSAGES))
    inside = takewhile(lambda at: passages[at].headings[: len(path)] == path, following)
    found = ranker.judge((match.note.row, at) for at in inside)
    return [
        one
        for one in found
        if not one.signals.sidelined and one.signals.links <= weights.MOSTLY_LINKS
    ]


def _is_hinted_at(hint: Ranker, match: Match) -> bool:
    """A manual's advice on how its readers lay out or deploy their work is not about its own."""
    if not (_is_headed(match) or match.role in roles.CONCLUSIONS):
        return False
    passage = hint.passage(match)
    if not match.role and re.search(_READERS_PROJECT, passage.text):
        return False
    text = f"{choose.heading_path(match.note, passage)} {passage.text}"
    return as_phrase(hint.question.text) in as_phrase(text)


def _is_signpost(ranker: Ranker, match: Match) -> bool:
    """A line that only announces its section, or points to another page."""
    text = ranker.passage(match).text
    is_one_line = "\n" not in text and len(prose(text)) <= weights.SIGNPOST_CHARS
    return is_one_line and not match.role and re.search(_SIGNPOST, text) is not None


def _of_the_kind_asked_for(ranker: Ranker) -> list[Match]:
    """Pitfalls are warnings and conventions are maxims, on whatever else the question names."""
    view = ranker.view
    asked = Question.parse(re.sub(_ASKING_FOR_A_KIND, " ", ranker.question.text))
    stems = {term.stem for term in asked.terms}
    found: list[Match] = []
    notes: set[Note] = set()
    if stems & _WARNINGS:
        found += ranker.judge(view.places_with_role(roles.PITFALL, ranker.types))
    if stems & _DECISIONS:
        rows = {row for row, _ in view.places_with_role(roles.DECISION, ranker.types)}
        notes.update(view.at_rows(rows).values())
        notes.update(view.notes({"decision"}.intersection(ranker.types)))
    if stems & _MAXIMS:
        notes.update(view.notes({"maxim"}.intersection(ranker.types)))
    found += filter(None, (_statement_of(ranker, note) for note in notes))
    others = (t for t in asked.key_terms if _KINDS.isdisjoint((t.stem, *t.stand_ins)))
    rest = Question(asked.text, tuple(others))
    return [m for m in found if not rest.terms or rest.coverage(ranker.held_in(m.note)) >= 0.5]


def _statement_of(ranker: Ranker, note: Note) -> Match | None:
    if not ranker.view.content(note).passages:
        return None
    return choose.conclusion(ranker, note) or ranker.judge([(note.row, 0)])[0]


def _is_about_a_relative(question: Question, text: str) -> bool:
    """What "Alice's sister likes" is not what Alice likes, unless relatives are asked about."""
    opening = re.match(_SOMEONES, text)
    if opening is None:
        return False
    someone = as_phrase(opening[1] or opening[2])
    relatives = [word for word in standing.hints_for("family") if as_phrase(word) in someone]
    return bool(relatives) and question.stems.isdisjoint(content_terms(" ".join(relatives)))


def _follows_up(view: View, later: str, earlier: str, rare: set[str]) -> bool:
    """Facts are tied by a name or two words that are theirs alone, or by a word and a change."""
    before = Question.parse(earlier)
    if _is_about_a_relative(before, later):
        return False
    shared = rare.intersection(content_terms(later))
    subject = next(content_terms(earlier), "")
    if subject == next(content_terms(later), ""):  # To have the same subject is no tie.
        shared.discard(subject)
    theirs = {
        term for term in shared if view.frequency(term, FACT_TYPES).notes <= weights.TIED_FACTS
    }
    if before.words_held(theirs) > 1 or any(term.stem in theirs for term in before.names):
        return True
    if before.words_held(theirs) and changes.wording(later).announces:
        return True
    return before.words_held(shared) > 0 and re.search(_ENDING, later) is not None


def _is_of(unwanted: Part, ranker: Ranker, match: Match) -> bool:
    """Whether a passage is what an exclusion names. `ranker` searches for that exclusion."""
    text = ranker.passage(match).text
    for sign in (_CHATTER, _HEDGE):
        if re.search(sign, unwanted.title):
            return not _is_entry(match) and re.search(sign, text) is not None
    if not _is_entry(match) and any(as_phrase(hint) in as_phrase(text) for hint in unwanted.hints):
        return True
    (judged,) = ranker.judge([match.place])
    is_nearer = judged.signals.meaning >= max(weights.EXCLUDED_NEAR, match.signals.meaning)
    return is_nearer or judged.signals.cover >= weights.EXCLUDED_COVER
