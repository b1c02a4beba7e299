import pytest

from pensieve import InputError
from tests.facts.test_brief import judge

CODE = "def post():\n    return 10\n"


def texts(contents):
    return [item.text for item in contents.items]


def fill(project, number, folder="knowledge", **meta):
    for at in range(number):
        title = f"Widget {at} of the {folder} line keeps its own gasket in stock"
        project.note(f"{folder}/w{at}", f"# {title}\n\nIt uses the sealant sort{at}x.", **meta)


def test_the_contents_list_each_kind_by_title(project):
    project.note("maxims/utc", "# Clocks\n\nStore time in UTC. It is simpler.")
    project.note("decisions/queue", "# The queue is in Postgres\n\nRedis lost jobs.")
    project.note("decisions/old", "# The queue is in Redis\n\nIt is quick.", status="retired")
    project.note("decisions/new", "# Move to Kafka\n\nIt scales.", status="proposed")
    project.note("short-term/knowledge/dns", "# DNS is cached for a minute\n\nSo wait.")
    project.note("pipelines/ship", "# Ship from a tag\n\n1. Tag.\n2. Push.")
    project.code("docs/usage.md", "# Daily use\n\nRun it.\n")
    project.write("config.toml", 'include = ["docs/"]\n')
    project.note("models/ship", "", type="mental_model", name="S", source_query="How do we ship?")
    project.api.retain("The kiosk has two screens.")
    before = project.tracked()
    assert project.run("contents").stdout.split("\n\n")[1:] == [
        "## Rules\n- Clocks: Store time in UTC.",
        "## Decisions\n- Move to Kafka (proposed)\n- The queue is in Postgres",
        "## Pipelines\n- Ship from a tag",
        "## Knowledge\n- DNS is cached for a minute",
        "## Models\n- How do we ship? (pending)",
        "## Docs\n- docs/usage.md: Daily use",
        "Not listed, but searched by `pensieve ask`: 1 dated fact.\n",
    ]
    assert project.tracked() == before


def test_an_empty_bank_says_how_to_fill_it(project):
    (line,) = project.run("contents").stdout.splitlines()
    assert "learn this project" in line


def test_only_routes_that_someone_wrote_are_listed(example):
    routes = [item for item in example.api.contents().items if item.section == "routes"]
    assert [route.id for route in routes] == ["pipelines/roll-back", "knowledge/connection-pool"]
    assert "and leave the schema alone. → Roll back a release" in routes[0].text


def test_a_note_whose_code_changed_is_marked_and_its_route_is_left_out(project):
    project.code("net.py", CODE)
    note = project.api.notes.add("knowledge", "Posts wait 10 s", "See `net.py::post`.")
    project.write("MEMORY.md", f"| wait | `{note.id}` | It is 10 seconds. |\n")
    assert [item.mark for item in project.api.contents().items] == [None, None]
    project.code("net.py", CODE.replace("10", "30"))
    text = project.api.contents().text
    assert "- Posts wait 10 s (code changed)" in text
    assert "10 seconds" not in text


def test_the_contents_keep_to_the_scope(project):
    fill(project, 200, tags=["user:mia"])
    project.note("knowledge/lee", "# Lee pays by card\n\nYes.", tags=["user:lee"])
    lee = project.api.scoped(["user:lee"])
    assert (texts(lee.contents()), lee.contents().unlisted) == (["Lee pays by card"], 0)
    assert "Widget" not in str(lee.reminders.on_prompt("change the sealant sort7x gasket"))
    with pytest.raises(InputError, match="No topic or note"):
        lee.contents("gasket")


def test_two_notes_with_one_title_can_be_told_apart(project):
    project.note("knowledge/a", "# Limits\n\nTen.")
    project.note("knowledge/b", "# Limits\n\nTwenty.")
    lines = texts(project.api.contents())
    assert [note.body for note in project.api.read(*lines)] == ["Ten.", "Twenty."]


@pytest.mark.parametrize("title", ["A title of a usual length that states point {}", "第{}号" * 30])
def test_a_large_bank_fits_and_shows_its_rules_routes_and_topics(project, title):
    for at in range(400):
        tag = f"area-{at % 90}"
        project.note(f"knowledge/k{at}", f"# {title.replace('{}', str(at))}\n\nText.", tags=[tag])
    project.note("maxims/z", "# Never log payloads\n\nNever log payloads.")
    project.write("MEMORY.md", "| gasket | `knowledge/k399` | Ask the store. |\n")
    contents = project.api.contents()
    opening = project.hook("SessionStart")["additionalContext"]
    assert contents.text in opening
    assert 8_000 < len(opening.encode()) <= 9_500
    assert [item.section for item in contents.items[:2]] == ["rules", "routes"]
    assert len(contents.items) + contents.unlisted == 402
    assert "knowledge (400), area-" in contents.text
    assert len(project.api.contents("AREA-7").items) == 5


def test_about_150_titles_fit(project):
    for at in range(150):
        project.note(
            f"knowledge/k{at}", f"# Note {at:03} has a title of about the usual length here\n\nA."
        )
    assert project.api.contents().unlisted == 0


def test_the_pages_of_a_topic_hold_every_title_once(project):
    fill(project, 300)
    pages = [project.api.contents("knowledge", page=page) for page in (1, 2, 3)]
    assert "`pensieve contents knowledge --page 2`" in pages[0].text
    assert len({text for page in pages for text in texts(page)}) == 300
    assert sum(len(page.items) for page in pages) == 300
    assert "no page 4" in project.run("contents", "knowledge", "--page", 4, code=2).stderr


def test_the_folder_of_pinned_code_is_a_topic_and_other_words_find_titles(project):
    project.code("relay/net.py", CODE)
    project.api.notes.add("knowledge", "Posts wait 10 s", "A webhook waits (`relay/net.py::post`).")
    fill(project, 3)
    assert texts(project.api.contents("relay")) == ["Posts wait 10 s"]
    assert texts(project.api.contents("webhooks")) == ["Posts wait 10 s"]


def test_routes_do_not_crowd_out_the_titles(project):
    fill(project, 60)
    rows = (f"| topic {at} | `knowledge/w1` | {'Some words. ' * 9} |\n" for at in range(150))
    project.write("MEMORY.md", "".join(rows))
    assert sum(item.section == "knowledge" for item in project.api.contents().items) == 60


def test_a_prompt_brings_up_to_five_titles_that_were_not_listed(project):
    fill(project, 300)
    listed = {item.id for item in project.api.contents().items}
    wanted = min({f"knowledge/w{at}" for at in range(300)} - listed)
    found = project.api.reminders.on_prompt(f"Please swap sealant sort{wanted[11:]}x for wax")
    titles = [reminder.id for reminder in project.api.reminders.on_prompt("Order gasket stock")]
    assert found[0].id == wanted
    assert len(titles) == 5
    assert project.api.reminders.on_prompt("Thanks, go on") == []


def test_a_prompt_brings_no_title_where_all_were_listed(project):
    fill(project, 30)
    assert project.api.reminders.on_prompt("Order gasket stock") == []


def test_one_section_does_not_crowd_out_another(project):
    fill(project, 200, "decisions")
    project.note("knowledge/exif", "# Thumbnails lose their rotation\n\nTranspose first.")
    assert "Thumbnails lose their rotation" in texts(project.api.contents())


@pytest.mark.parametrize(
    ("title", "prompt"),
    [
        ("Thumbnails lose their rotation", "Add a bigger thumbnail size"),
        ("缩略图会丢失旋转信息", "缩略图方向不对，修一下"),
    ],
)
def test_one_rare_word_brings_an_unlisted_title(project, title, prompt):
    fill(project, 200, created="2026-01-01")
    project.note("knowledge/exif", f"# {title}\n\nTranspose first.", created="2020-01-01")
    assert title not in texts(project.api.contents())
    assert [one.id for one in project.api.reminders.on_prompt(prompt)] == ["knowledge/exif"]


@pytest.mark.parametrize("by_hand", [False, True])
@pytest.mark.parametrize("ending", ["named", "by its words", "consolidated", "judged"])
def test_a_route_to_a_fact_is_left_out_once_the_fact_may_have_ended(project, ending, by_hand):
    api = project.api
    old = api.retain("Lee lives in Oslo.", at="2026-01-05").id
    if by_hand:
        api.routes.add("Lee's home", old)
    else:
        first = api.ask("Where does Lee live?").briefing.known[0]
        api.ask("Where does Lee live?", right=f"{first.path}:{first.line}")
    assert old in api.contents().text

    api.retain("Lee moved from Oslo to Rome.", replaces=[old] if ending == "named" else [])
    if ending == "consolidated":
        api.consolidate()
    elif ending == "judged":
        judge(api)
    assert old not in api.contents().text
    assert by_hand or [route.state for route in api.routes.list()] == ["overtaken"]


def test_a_route_to_a_fact_comes_back_when_a_reader_has_seen_the_later_ones(project):
    api = project.api
    old = api.retain("Lee lives in Oslo.", at="2026-01-05").id
    first = api.ask("Where does Lee live?").briefing.known[0]
    api.ask("Where does Lee live?", right=f"{first.path}:{first.line}")
    api.retain("Lee plays the cello.")
    judge(api)
    assert old in api.contents().text
    assert api.ask("Where does Lee live?").via == "route"
