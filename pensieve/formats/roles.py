"""The role of a block (conclusion, pitfall, fix…), from its heading or label in English or Chinese.

A role's name must be the whole heading: "Context" has a role, and "Context managers" has none.
"""

import re
from functools import cache, lru_cache

from pensieve.text.dates import MONTH_NAME

LEAD = "lead"  # The note's conclusion.
DECISION = "decision"  # What was decided.
PATH = "path"  # What to do.
PITFALL = "pitfall"  # A warning or a trap.
SYMPTOM = "symptom"  # How a fault shows.
CAUSE = "cause"  # Why something goes wrong.
REJECTED = "rejected"  # An alternative that was considered.
CONTEXT = "context"  # How things stood before.
RESULT = "result"  # What follows from a decision.
ASIDE = "aside"  # Links, status and sources: about the note, not its subject.
HISTORY = "history"  # An entry of a changelog.
CLAIM = "claim"  # A line that consolidation wrote, which only restates facts.

CONCLUSIONS = (LEAD, DECISION)
WARNINGS = (PITFALL, SYMPTOM, CAUSE, REJECTED)

_STEP = r"(?:task|step|任务|步骤) ?\d+\b.*"
_ANYWHERE = {
    LEAD: r"summary|(one[- ]line )?conclusion|tl;? ?dr|abstract|摘要|一句话(结论|总结)?|结论|总结",
    SYMPTOM: r"symptoms?|症状|现象",
    CAUSE: r"(root )?causes?|根因|根本原因|原因",
    PITFALL: r"(\w+ ){0,2}(anti-?patterns?|traps?|mistakes|pitfalls?|gotchas?|caveats?)( .*)?"
    r"|⚠.*|.{0,6}(陷阱|反模式|常见错误|踩坑).*|warnings?|caution|danger|known issues?|警告|注意事项",
    DECISION: r"decision( outcome)?|决策|决定",
    PATH: rf"(the )?(fix|solution|workaround)|guidance|steps|procedure|{_STEP}"
    r"|修复(方法|方案)?|解决(方法|方案|办法)|指导规则|(操作)?步骤|做法",
    ASIDE: r"context links|related( (links|notes|pages|articles))?|see also|further reading|based[- ]on"
    r"|leads[- ]to|(table of )?contents|上下文链接|相关(链接)?|基于|导致|目录",
    HISTORY: r"change ?log|changes|release notes|(release|version) history|更新日志|变更日志",
}
# In a manual, "Options", "Status" and "Sources" are subjects. Only in a record of one decision or
# finding do they have these meanings.
_IN_A_RECORD = {
    DECISION: r"decisions|proposal",
    REJECTED: r"((other|rejected|considered) )?(alternatives?|options)( considered)?|rejected"
    r"|pros and cons of the options|(考虑过的)?(替代|备选)方案|否决.*",
    PITFALL: r"critical|risks?|limitations?|don'?ts?|风险|注意",
    PATH: r"resolution|recommendations?|recommended|解决|指导|操作",
    ASIDE: r"links|references?|sources?|status|date|deciders|exploration reduction"
    r"|来源|状态|日期|参考(资料)?|探索减负",
    CONTEXT: r"context( and problem statement)?|background|problem|motivation|上下文|背景|问题",
    RESULT: r"(\w+ )?consequences?|results?|outcome|结果|后果|影响",
}
# A release's heading is its version and at most a date or a link. Any other word makes it a
# numbered section, as in "2.1 Travel budget for 2026".
_VERSION = (
    r"(version |release |v)?\d+(\.\d+)++([.+-][a-z\d]+|(a|b|rc|alpha|beta|dev|post)\d*)*+"
    rf"(\]\([^()\s]*\)?)?(\W|\d(st|nd|rd|th)?|[年月日]|released( on)?|{MONTH_NAME})*"
)
_NUMBERING = r"^[^\w⚠]*(\d+[.)、]\s*)?"
_REMARK = r"[:：(（]"  # As in "Steps: Deploy" and "Fix (for now)".
_LABEL = r"[*_\s]{0,4}([^:：*`]{1,28})[*_]{0,3}[:：]"
_LONGEST_NAME = 80
_OPTIONS = r"(?i)\b(options?|alternatives)\b[^.]{0,200}:$|^(the \w+ option|option \w)\b"
_REJECTION = r"(?i)\b(decided against|was rejected)"
_CHOICE = r"(?i)\b(chosen?|decided (to|on)|we will)\b"


def of_heading(heading: str, *, in_record: bool = True) -> str:
    """Return the role that a heading names, or "". Decision records have more such names."""
    anywhere, in_a_record = _named_by(heading)
    return anywhere or (in_a_record if in_record else "")


@lru_cache(maxsize=4096)
def _named_by(heading: str) -> tuple[str, str]:
    """Return the heading's role in any note, and its role in a record."""
    version, numbering, remark, anywhere, in_a_record = _patterns()
    name = heading[:_LONGEST_NAME].lower()
    if version.fullmatch(name.lstrip("[")):
        return HISTORY, ""
    name = remark.split(numbering.sub("", name).strip("*_: ："))[0].strip()
    general, special = anywhere.fullmatch(name), in_a_record.fullmatch(name)
    return (general and general.lastgroup) or "", (special and special.lastgroup) or ""


@cache
def _patterns() -> list[re.Pattern[str]]:
    """Compile the patterns for headings. Each table becomes one, with a group for each role."""
    tables = (
        "|".join(f"(?P<{role}>{pattern})" for role, pattern in table.items())
        for table in (_ANYWHERE, _IN_A_RECORD)
    )
    return list(map(re.compile, (_VERSION, _NUMBERING, _REMARK, *tables)))


@lru_cache(maxsize=4096)
def of_headings(headings: tuple[str, ...], *, in_record: bool) -> str:
    """Return the role of the innermost heading that has one. Under a changelog, all is HISTORY."""
    found = [of_heading(heading, in_record=in_record) for heading in headings]
    return HISTORY if HISTORY in found else next(filter(None, reversed(found)), "")


def of_label(text: str, *, in_record: bool = True) -> str:
    """Return the role that a leading label names, as in `**Root cause:** …` or `⚠️ …`, or ""."""
    if text.startswith("⚠"):
        return PITFALL
    match = re.match(_LABEL, text) if ":" in text or "：" in text else None
    role = of_heading(match[1], in_record=in_record) if match else ""
    return "" if role == HISTORY else role


def is_step(heading: str) -> bool:
    return re.fullmatch(_STEP, heading, re.IGNORECASE) is not None


def weighs_options(text: str) -> bool:
    """Whether a paragraph of a Decision section is about the options, and not the one chosen."""
    about_options = re.search(_OPTIONS, text) or re.search(_REJECTION, text)
    return bool(about_options) and not re.search(_CHOICE, text)
