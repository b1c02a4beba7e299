"""Merging what each bank has to tell an agent unasked. The project speaks first."""

from collections.abc import Iterable, Sequence
from functools import cache, partial

from pensieve.answer.layers import lists, marks
from pensieve.answer.reminders import finding, prompts
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View
from pensieve.text.escape import encodable

_LONGEST_QUERY = 1_000


def on_prompt(views: Sequence[View], prompt: str) -> list[Hit]:
    """Return what each bank has on a prompt, and then the nearest titles that were not listed."""
    project, prompt = views[0], encodable(prompt.strip())
    requests, paths = prompts.requests(prompt), finding.paths_in(project, prompt)
    inquiry = cache(partial(marks.inquiry, project))
    found = []
    for view in views:
        found += finding.on_words(view, prompt, [inquiry(view, one) for one in requests])
        found += finding.on_paths(view, paths) if view is project else lists.rules([view], paths)
    quoted = {hit.id for hit in found}
    words = prompts.own_words(prompt)[:_LONGEST_QUERY]
    titles = finding.unlisted_titles([inquiry(view, words) for view in views])
    return [
        *_without_repeats(found),
        *(_with_its_bank(one) for one in titles if one.id not in quoted),
    ]


def before_edit(views: Sequence[View], path: str, replaced: Sequence[str]) -> list[Hit]:
    """Return what concerns a file, and what describes the parts of it that are `replaced`."""
    found = finding.before_edit(views[0], path, replaced)
    return _without_repeats(lists.with_rules(views, found, [path]))


def on_failure(views: Sequence[View], output: str) -> list[Hit]:
    output = encodable(output)
    found = (hit for view in views for hit in finding.on_errors(view, output, has_failed=True))
    return _without_repeats(found)


def _with_its_bank(title: Hit) -> Hit:
    name = title.view.bank.name
    return title._replace(wording=f"{title.text} (bank {name})") if name else title


def _without_repeats(hits: Iterable[Hit]) -> list[Hit]:
    """Drop a list's item that comes after the list, and one bank's copy of another's passage."""

    def repeats(hit: Hit, other: Hit) -> bool:
        is_comparable = hit.id == other.id or hit.view is not other.view
        return is_comparable and hit.text in other.text

    kept: list[Hit] = []
    for hit in hits:
        if not any(repeats(hit, other) for other in kept):
            kept.append(hit)
    return kept
