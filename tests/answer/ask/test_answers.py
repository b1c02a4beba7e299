"""What a person reads when they ask about ordinary docs."""

import pytest

from tests.support import as_text, ids


def first(project, question):
    return project.api.ask(question).briefing.known[0]


def test_links_labels_and_badges_are_not_prose(project):
    project.note("contributing", "# Setting up a development environment\n\nRun `make venv`.")
    project.note(
        "tools",
        "(dev-environment)=\n# Tools\n\n[![dev](https://example.dev/b.svg)](https://example.dev)\n\n"
        "See [the assistant](https://ai.example.dev/setup). It reads a set of environment files.",
    )
    assert first(project, "How do I set up a dev environment?").text == "Run `make venv`."


def test_a_section_on_the_subject_beats_a_stray_rare_word(project):
    project.note("tenancy", "# Tenancy\n\nShared rows cut both ways.")
    project.note(
        "maintaining", "# Maintaining\n\n## Release process\n\nTag main, and push the tag."
    )
    for name in ("faq", "install", "support"):
        project.note(name, f"# {name}\n\nThis page applies to the latest release of the server.")
    assert first(project, "How do I cut a release?").heading == "Maintaining › Release process"


def test_a_changelog_line_does_not_stand_for_the_manual(project):
    log = "\n\n".join(f"### 1.{n}.0\n\n- Change the log level of job {n}." for n in range(9))
    project.note(
        "manual", f"# Manual\n\n## Log level\n\nSet `level` in `app.toml`.\n\n## Changelog\n\n{log}"
    )
    known = project.api.ask("How do I change the log level?").briefing.known
    assert [line.text for line in known] == ["Set `level` in `app.toml`."]


def test_code_comes_whole_under_its_heading_with_its_place(project):
    code = "```sh\nrelay drain --all\nrelay stop\n```"
    project.note(
        "ops", f"# Operations\n\nFor the people on call.\n\n## Stopping a worker\n\n{code}"
    )
    line = first(project, "How do I stop a worker?")
    assert (line.text, line.heading) == (code, "Operations › Stopping a worker")
    assert ".pensieve/ops.md:7" in project.run("ask", "How do I stop a worker?").stdout


def test_a_row_keeps_its_column_names(project):
    rows = "\n".join(f"| plan{n} | {n * 10} seats, with mail and chat support |" for n in range(60))
    project.note("plans", f"# Plans\n\n| Plan | Limit |\n|---|---|\n{rows}")
    text = first(project, "What is the limit of plan47?").text
    assert text.startswith("| Plan | Limit |")
    assert "470 seats" in text
    assert "plan3 " not in text


def test_a_tab_is_part_of_the_heading_and_not_a_quote(project):
    tabs = "".join(
        f'=== "{s}"\n\n    ```sh\n    app complete {s}\n    ```\n\n' for s in ("bash", "zsh")
    )
    project.note("shell", f"# Shell completion\n\n{tabs}")
    text = first(project, "zsh completion").text
    assert "app complete zsh" in text
    assert "===" not in text
    assert "bash" not in text


def test_the_word_never_makes_no_pitfall_and_a_warning_does(project):
    project.note(
        "keys",
        "# Session keys\n\nThe session key is always generated and never stored.\n\n"
        "> [!WARNING]\n> A session key in a log file can be replayed.\n\n"
        "## Themes\n\n> [!WARNING]\n> Dark colours print badly.",
    )
    lines = project.api.ask("Is the session key stored?").briefing
    assert "never stored" in lines.known[0].text
    assert lines.path == []
    assert ["replayed" in line.text for line in lines.pitfalls] == [True]


def test_a_summary_answers_a_symptom_told_in_other_words(example):
    answer = example.api.ask("A customer complains that they received one webhook twice")
    assert (answer.outcome, answer.sources[0]) == ("answered", "knowledge/duplicate-deliveries")


def test_scattered_words_are_not_an_answer(project):
    project.note(
        "guide",
        "# Guide\n\n## Uploads\n\nUploads go to the bucket.\n\n## Speed\n\nThe limit is fixed.\n\n"
        "## Network\n\nBandwidth is billed monthly.",
    )
    printed = project.run("ask", "How do I limit upload bandwidth?").stdout
    assert "Answered" not in printed
    assert "No gaps found" not in printed
    assert "Nearest Passages" in printed


def test_a_name_with_dots_is_one_term(project):
    project.note("a", "Release 3.1.2 breaks the exporter.")
    project.note("b", "Release 3.2.1 breaks the login page.")
    assert ids(project.api.recall("3.2.1"))[0] == "b"


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("We use ULIDs rather than UUID4.", "Why don't we use UUIDs?"),
        ("Мы запускаем миграцию по субботам.", "миграция"),
        ("डेटाबेस का बैकअप हर रात लिया जाता है।", "बैकअप कब लिया जाता है?"),
        ("เราสำรองข้อมูลทุกคืน", "สำรองข้อมูลเมื่อไหร่"),
    ],
)
def test_other_forms_and_scripts_are_found(project, text, question):
    project.note("wanted", text)
    project.note("other", "Обед подают в полдень. दफ़्तर सोमवार को बंद है। ร้านปิดวันจันทร์")
    assert first(project, question).text == text


def test_a_hindi_question_that_no_note_answers_is_not_answered(project):
    project.note("backup", "डेटाबेस का बैकअप हर रात लिया जाता है।")
    assert project.api.ask("दफ़्तर की पार्किंग कहाँ है?").outcome == "unknown"


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("駐車場はどこですか？", "ノートはありません"),
        ("Где парковка?", "Ни одна заметка"),
        ("Wo ist der Parkplatz für die Gäste?", "Keine Notiz"),
        ("주차장은 어디에 있습니까?", "No note answers this"),
    ],
)
def test_a_gap_is_worded_in_the_questions_language_or_else_in_english(example, question, words):
    assert words in as_text(example.api.ask(question).briefing.explore)


def test_one_customers_own_limit_does_not_correct_the_general_one(project):
    project.use_example(models=True)
    general = project.api.ask("What are the rate limits?")
    assert (general.via, general.sources) == ("route", ["knowledge/rate-limits"])
    assert "800" in first(project, "What is Northwind's rate limit?").text


def test_a_correction_stands_right_beside_what_it_corrects(project):
    project.use_example(models=True).api.retain("The maximum payload size is now 1 MB.")
    newer, older = project.api.ask("What is the payload limit?").briefing.known
    assert "1 MB" in newer.text
    assert "256 KB" in older.text


def test_a_model_does_not_answer_for_one_part_of_its_question(project):
    project.use_example(models=True)
    assert project.api.ask("How do we deploy and roll back?").via == "model"
    steps = project.api.ask("How do I roll back?").briefing.path
    assert {step.source for step in steps} == {"pipelines/roll-back"}
