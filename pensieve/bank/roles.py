"""What a passage is for, judged by its heading or its label, in English or Chinese."""

import re
from functools import lru_cache

LEAD = "lead"  # The note's conclusion.
DECISION = "decision"  # What was decided.
PATH = "path"  # What to do.
PITFALL = "pitfall"  # A warning, a trap or a symptom.
CAUSE = "cause"  # Why something goes wrong.
REJECTED = "rejected"  # An alternative that was considered.
CONTEXT = "context"  # How things stood before.
RESULT = "result"  # What follows from a decision.
ASIDE = "aside"  # Links, status and sources: about the note, not its subject.

_PATTERNS = {
    LEAD: r"summary|(one[- ]line )?conclusion|tl;? ?dr|abstract|摘要|一句话|结论|总结",
    REJECTED: r"(other |rejected |considered )?(alternatives?|options)\b|rejected|(考虑过的)?(替代|备选)方案|否决",
    CAUSE: r"(root )?causes?$|根因|根本原因|原因",
    PITFALL: r".*(anti-?pattern|\btraps?\b|mistake|pitfall|gotcha|caveat|⚠|陷阱|反模式|常见错误|踩坑)"
    r"|warnings?|critical|caution|danger|symptoms?|risks?$|known issues?|limitations?|don'?ts?$"
    r"|症状|现象|警告|注意|风险",
    DECISION: r"decisions?( outcome)?$|proposal$|决策|决定",
    PATH: r"(the )?fix(es)?$|solution|workaround|resolution|guidance|steps?\b|task \d|how to|procedure|recommend"
    r"|修复|解决|指导|步骤|做法|操作|任务 ?\d",
    ASIDE: r"(context )?links|related$|see also|references?$|sources?$|status$|date$|based[- ]on$|leads[- ]to$"
    r"|上下文链接|相关$|基于$|导致$|来源|状态$|参考|探索减负|exploration reduction",
    CONTEXT: r"context|background|problem|motivation|上下文|背景|问题$",
    RESULT: r"consequences?|results?$|outcome|结果|后果|影响",
}
_WEIGHING = (
    r"(?i)\b(options?|alternatives)\b.*:$|^(the \w+ option|option \w)\b"
    r"|\b(decided against|was (discounted|rejected))"
)
_LABEL = r"[*_\s]*([^:：*`]{1,28})[*_]*[:：]"


@lru_cache(maxsize=1024)
def of_heading(heading: str) -> str:
    name = re.sub(r"^[^\w⚠]*(\d+[.)、]\s*)?", "", heading.lower()).strip("*_: ：")
    return next((role for role, pattern in _PATTERNS.items() if re.match(pattern, name)), "")


def of_label(text: str) -> str:
    """The role that a passage gives itself, as in `**Root cause:** …` or `⚠️ …`."""
    if text.startswith(("⚠", "[!WARNING]", "[!CAUTION]", "注意")):
        return PITFALL
    match = re.match(_LABEL, text)
    return of_heading(match[1]) if match else ""


def weighs_options(text: str) -> bool:
    """Whether a paragraph of a Decision section is about the options that were weighed, and not the one chosen."""
    return re.search(_WEIGHING, text) is not None and not re.search(
        r"(?i)\b(chosen?|decided (to|on)|we will)\b", text
    )
