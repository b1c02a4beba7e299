import pytest

from pensieve.reflect import instruction
from pensieve.text.terms import as_phrase


def titles(parts):
    return [part.title for part in parts]


@pytest.mark.parametrize(
    ("query", "subject", "parts", "exclusions"),
    [
        (
            "Summarise Omar's role, hobbies and next trip. Ignore small talk and rumours.",
            "Omar",
            ["Role", "Hobbies", "Next trip"],
            ["Small talk", "Rumours"],
        ),
        (
            "List their invoices, terms and conditions, and refunds, but leave out drafts",
            "",
            ["Invoices", "Terms and conditions", "Refunds"],
            ["Drafts"],
        ),
        ("Describe the user’s diet but skip desserts.", "user", ["Diet"], ["Desserts"]),
        (
            "整理王磊的住址、车辆和保险、学历和证书，玩笑和传闻不要。",
            "王磊",
            ["住址", "车辆和保险", "学历", "证书"],
            ["玩笑", "传闻"],
        ),
        ("请总结一下他的订单。忽略退款。", "", ["订单"], ["退款"]),
        ("总结 Omar", "", ["Omar"], []),
        (
            "Who owns billing, and when is it deployed?",
            "",
            ["Who owns billing", "When is it deployed?"],
            [],
        ),
        ("How do we build, sign and ship?", "", ["How do we build, sign and ship?"], []),
        ("Why do we skip the cache?", "", ["Why do we skip the cache?"], []),
        ("No space left on device", "", ["No space left on device"], []),
    ],
)
def test_a_query_is_read_as_an_instruction(query, subject, parts, exclusions):
    read = instruction.read(query)
    assert read.subject == subject
    assert titles(read.parts) == parts
    assert titles(read.exclusions) == exclusions


def test_each_thing_that_a_part_lists_is_searched_for():
    (part,) = instruction.read("Which boats, cars or bikes are insured?").parts
    assert part.searches[1:] == ("Which boats", "cars", "bikes are insured?")


def test_a_part_has_only_the_hints_that_the_caller_gives():
    assert instruction.read("Summarise his family").parts[0].hints == ()
    assert instruction.read("Summarise his family", ["aunt"]).parts[0].hints == ("aunt",)


@pytest.mark.parametrize(
    ("phrase", "text", "is_there"),
    [
        ("plans to", "Omar planned to sail.", True),
        ("plans to", "Omar's plan is Basic.", False),
        ("son", "A person.", False),
        ("正在", "王磊正在装修。", True),
        ("正在", "更正：他在家。", False),
    ],
)
def test_a_phrase_is_found_only_whole(phrase, text, is_there):
    assert (as_phrase(phrase) in as_phrase(text)) == is_there
