"""`check` and `doctor`."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated

from pensieve.api import for_cli
from pensieve.api.client import Pensieve
from pensieve.api.display import count, fenced, one_line
from pensieve.cli.options import DryRun, Filtered
from pensieve.cli.output import Output, paragraphs, say, section
from pensieve.cli.spec import Opt
from pensieve.errors import one_of

if TYPE_CHECKING:
    from pensieve.api.results import Finding

_PROBLEMS_FOUND = 1
_UNPROBED = "`pensieve doctor --probe` sees whether it answers."
_SHOWN_OF_A_KIND = 8
_HEADINGS = {
    "invalid_yaml": "Invalid YAML (read line by line; `pensieve doctor --fix` quotes the values)",
    "due_for_review": "Due for review (`pensieve note promote` or `note retire`)",
}


def check(
    context: Filtered,
    staged: Annotated[bool, Opt("Judge what is about to be committed.")] = False,
    since: Annotated[str | None, Opt("Judge only what has changed since then.", "REV")] = None,
    format: Annotated[str, Opt("text, or github for annotations.", "FORMAT")] = "text",
) -> Output:
    """Fail if a note no longer fits the code, or a model is stale."""
    format = one_of(format, ("text", "github"), "--format")
    report = Pensieve(context).check(staged=staged, since=since)
    for notice in (*report.notices, *report.hints):
        say(f"Note: {notice}")
    if format == "github":
        lines = [_annotation(finding, context.path_in_repository) for finding in report.findings]
    else:
        lines = list(map(_line, report.findings))
    # A folder that is not in git has no history to miss.
    whole = not report.notices or not context.is_in_git
    lines.append(_tally(report.findings, whole=whole))
    if staged and not report.passed and for_cli.is_blocking_a_commit(context):
        lines.append("The commit was refused. Settle the problems, `git add`, and commit again.")
    return Output(report, "\n".join(lines), exit_code=0 if report.passed else _PROBLEMS_FOUND)


def doctor(
    context: Filtered,
    fix: Annotated[bool, Opt("Make the repairs that are safe.")] = False,
    dry_run: DryRun = False,
    probe: Annotated[
        bool, Opt("See whether the chosen engine answers, by one small request.")
    ] = False,
) -> Output:
    """Examine the bank's structure and the set-up."""
    found = Pensieve(context).doctor(fix=fix, dry_run=dry_run, probe=probe)
    repairs = []
    if found.repairs:
        diff = fenced("\n".join(repair.diff for repair in found.repairs), "diff")
        repairs = ["## Would repair" if dry_run else "## Repaired", diff]
    elif fix or dry_run:
        repairs = ["Nothing can be repaired safely."]
    counter = found.token_counter
    if counter == "estimate":
        counter += " (`pensieve download tokenizer` counts more closely)"
    text = paragraphs(
        *repairs,
        *(
            _kind(kind, [f for f in found.findings if f.kind == kind])
            for kind in dict.fromkeys(f.kind for f in found.findings)
        ),
        section(
            "Set-up",
            [f"Engine: {found.engine}. {found.probe or _UNPROBED}", f"Token counter: {counter}"],
        ),
        _tally(found.findings),
    )
    return Output(found, text, markdown=True, exit_code=0 if found.passed else _PROBLEMS_FOUND)


def _kind(kind: str, findings: Sequence["Finding"]) -> str:
    lines = [
        f"`{finding.path}:{finding.line}` {finding.message}"
        for finding in findings[:_SHOWN_OF_A_KIND]
    ]
    if more := len(findings) - len(lines):
        lines.append(f"and {more} more (--json lists all)")
    return section(_HEADINGS.get(kind, kind.replace("_", " ").capitalize()), lines)


def _tally(findings: Sequence["Finding"], *, whole: bool = True) -> str:
    problems = sum(finding.severity != "info" for finding in findings)
    notices = f"{count(len(findings) - problems, 'notice')} above. " if findings[problems:] else ""
    if problems:
        return f"{notices}{count(problems, 'problem')} found."
    return f"{notices}No problems found." + ("" if whole else " Not everything could be checked.")


def _line(finding: "Finding") -> str:
    mark = "(notice) " if finding.severity == "info" else ""
    return one_line(f"{finding.path}:{finding.line}: {finding.kind}: {mark}{finding.message}")


def _annotation(finding: "Finding", in_repository: Callable[[str], str]) -> str:
    """Return a GitHub annotation. It stands on the changed code, if the finding has any."""

    def data(text: str) -> str:
        return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")

    path, line, message = in_repository(finding.path), finding.line, finding.message
    if finding.code_path:
        message = f"{path}:{line} {message}"
        path, line = in_repository(finding.code_path), finding.code_line
    file = data(path).replace(":", "%3A").replace(",", "%2C")
    level = "notice" if finding.severity == "info" else finding.severity
    return f"::{level} file={file},line={line},title={finding.kind}::{data(message)}"
