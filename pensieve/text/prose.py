"""The visible words of markdown, without link targets, images or HTML tags."""

import re

# Every repeat is bounded or cannot start again inside itself, so that the work stays linear.
_IMAGE = r"!\[[^\[\]]*\](?:\([^()]*\)|\[[^\[\]]*\])"
_LINK = r"\[([^\[\]]*)\](?:\([^()]*(?:\([^()]*\)[^()]*)?\)|\[[^\[\]]*\])"
_URL = r"\bhttps?://(?:www\.)?(?:[^\s/@]{1,200}@)?([\w.-]*)[^\s\"'`<>)\]]*"
_TAG = r"</?(?:a|b|br|code|details|div|em|h\d|i|img|kbd|li|[ou]l|p|picture|source|span|strong|su[bp]|summary)\b[^<>]*>"


def prose(text: str) -> str:
    """Return the visible text. A bare URL becomes its host as one word, so it matches only once."""
    text = without_links(text)
    if "<" in text:
        text = re.sub(_TAG, " ", text)
    if "://" in text:
        text = re.sub(_URL, lambda match: re.sub("[-_.]", "", match[1]).lower(), text)
    return text


def without_links(text: str) -> str:
    """Replace each link with its label, and remove images."""
    if "](" not in text and "][" not in text:
        return text
    return re.sub(_LINK, _label, re.sub(_IMAGE, "", text))


def link_share(text: str, visible: str | None = None) -> float:
    """Return the share of the `visible` prose that is link labels: near 1 for a table of contents."""
    if "](" not in text and "[[" not in text:
        return 0.0
    labels = re.findall(_LINK, text) + re.findall(r"\[\[([^\[\]]*)\]\]", text)
    return min(1.0, sum(map(len, labels)) / max(1, len(visible or prose(text))))


def is_only_images(text: str) -> bool:
    """Whether the text has images and no words, as a row of badges does."""
    return ("![" in text or "<img" in text) and re.search(r"\w", prose(text)) is None


def _label(link: re.Match[str]) -> str:
    is_subscript = link[0].endswith("]") and link.string[link.start() - 1 : link.start()].isalnum()
    return link[0] if is_subscript else link[1]
