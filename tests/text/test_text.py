import pytest

from pensieve.text import dates, sentences, speakers
from pensieve.text.question import Question
from pensieve.text.secrets import find_secret
from pensieve.text.terms import slug, terms


@pytest.mark.parametrize(
    ("asked", "written"),
    [
        ("retrying", "retries"),
        ("node group", "the `node_group` module"),
        ("nodeGroup", "node_group"),
        ("documentdb", "DocumentDB"),
        ("reindex", "re-index"),
        ("toml.js", "see src/lib/toml.js"),
        ("ENOENT", "fails with `ENOENT`"),
        ("kept", "keeps"),
        ("cafe", "Café"),
        ("光标归谁", "光标归画笔模块管理"),
        ("锁", "死锁问题"),
        ("ｎｐｍ", "npm"),
    ],
)
def test_a_question_and_a_note_meet_on_the_same_terms(asked, written):
    assert Question.parse(asked).coverage(terms(written)) > 0.99


def test_gaps_are_named_in_the_words_of_the_question():
    assert Question.parse("How do we rotate the Kubernetes certs?").missing(
        terms("certificates")
    ) == [
        "rotate",
        "Kubernetes",
    ]
    assert Question.parse("数据库分表的方案是什么").missing(terms("方案")) == ["数据库分表"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Use v1.2. Then stop.", ["Use v1.2.", "Then stop."]),
        ("Run `a. B` now. Done.", ["Run `a. B` now.", "Done."]),
        (
            "Some data (e.g. RDS keys. Or more) is secret. OK.",
            ["Some data (e.g. RDS keys. Or more) is secret.", "OK."],
        ),
        ("Ask Dr. Watts, i.e. Ops.", ["Ask Dr. Watts, i.e. Ops."]),
        ("先备份。再覆盖！", ["先备份。", "再覆盖！"]),
    ],
)
def test_sentences_stay_whole(text, expected):
    assert sentences.split(text) == expected


def test_wrapped_lines_join_without_a_space_only_in_chinese():
    assert sentences.unwrap("光标归\n画笔 and\nmore") == "光标归画笔 and more"


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-24",
        "2026/3/24",
        "2026-03-24T10:00:00Z",
        "24 March 2026",
        "Mar 24th, 2026",
        "2026年3月24日",
        "24.03.2026",
        "03/24/2026",
        "20260324",
        "24-Mar-2026",
    ],
)
def test_date_spellings(written):
    assert dates.parse_day(written) == "2026-03-24"


def test_a_date_that_could_be_two_is_not_guessed():
    with pytest.raises(ValueError, match="either way round"):
        dates.parse_day("01/02/2026")


@pytest.mark.parametrize(
    "text",
    [
        "AKIA" + "A1" * 8,
        "ghp_" + "a1" * 18,
        "sk-ant-" + "x" * 30,
        "-----BEGIN RSA " + "PRIVATE KEY-----",
        "postgres://app:" + "s3cr3t@db/x",
        "The password is hunter2hunter2",
        "密码：abc12345xyz",
    ],
)
def test_credentials_are_recognised(text):
    assert find_secret(f"Note this: {text}")


@pytest.mark.parametrize(
    "text",
    [
        "The password is in the vault.",
        "Set API_KEY=$OUR_KEY_2.",
        "postgres://app:${PW}@db",
        "The token is 256-bit.",
        "Fixed in 49f674a1b2c3d4e5f60718293a4b5c6d7e8f9012.",
        "Use the task-scheduler-for-background-jobs-2 flag.",
    ],
)
def test_talk_about_credentials_is_not_one(text):
    assert find_secret(text) is None


def test_slugs_are_safe_file_names():
    assert [slug(text) for text in ("../../etc", "CON", "光标 管理", "???")] == [
        "etc",
        "con-note",
        "光标-管理",
        "note",
    ]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("It ends on May 3rd.", (None, 5, 3)),
        ("It ended in May 2031.", (2031, 5, None)),
        ("Due 3-May-2031", (2031, 5, 3)),
        ("她在2026年3月搬家。", (2026, 3, None)),
    ],
)
def test_a_date_may_leave_out_its_year_or_its_day(text, parts):
    found = next(dates.find(text))
    assert (found.year, found.month, found.day) == parts
    assert text.startswith(found.text, found.start)


@pytest.mark.parametrize(
    "text", ["Version 3.2 may break.", "In 2026. 3.5 GB.", "In May 3:30 is early"]
)
def test_numbers_that_only_resemble_a_date(text):
    assert list(dates.find(text)) == []


@pytest.mark.parametrize(
    ("text", "label", "is_a_name"),
    [
        ("Ann Lee: Hi: all.", "Ann Lee: ", True),
        ("王磊：你好。", "王磊：", True),
        ("ann@example.org (user): Hi.", "ann@example.org (user): ", False),
        ("The reason is this: rain.", "The reason is this: ", False),
        ("Meet at 9:30.", "", False),
    ],
)
def test_a_speakers_label(text, label, is_a_name):
    assert speakers.label(text) == label
    assert speakers.name_label(text) == (label if is_a_name else "")
