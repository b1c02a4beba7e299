"""What Python writes into the page. `test_page.py` uses it in a browser."""

import json
import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pensieve.page import difference, markdown
from tests.fake_api import quoting


class NoNotes:
    def to_path(self, *_):
        return None

    to_name = to_id = to_path


def html_of(body):
    return re.sub(r">\s+<", "><", markdown.to_html(body, NoNotes())).strip()


def contents(project, **options):
    project.run("view", **options)
    page = project.read(".state/view.html")
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def shown(project, note_id, **options):
    return next(note for note in contents(project, **options)["notes"] if note["id"] == note_id)


def links_of(note):
    """The address of each link, by its text. A dead link has none."""
    found = re.findall(r'<a (?:href="([^"]*)")?[^>]*>(.*?)</a>', note["html"])
    return {text: unescape(address) for address, text in found}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("~~old~~", "<s>old</s>"),
        ("- [x] done", '<input type="checkbox" disabled checked> done'),
        ("- [ ] open", '<input type="checkbox" disabled> open'),
        ("See [it][a].\n\n[a]: https://example.org", 'See <a href="https://example.org"'),
        ("At https://example.org/a.", ">https://example.org/a</a>."),
        ("One<!-- aside --> two", "<p>One two</p>"),
        ("> [!WARNING]\n> Hot.", 'class="callout warning"><p class="label">Warning</p><p>Hot.'),
        ("!!! tip\n\n    Be *brief*.", '<p class="label">Tip</p><p>Be <em>brief</em>.</p></div>'),
        ('!!! bug inline "Known"\n    In.\n\nOut.', "Known</p><p>In.</p></div><p>Out.</p>"),
        ('??? note "More"\n    In.', '<details><summary class="label">More</summary><p>In.'),
        ('=== "A"\n\n    !!! note\n        In.', "Note</p><p>In.</p></div></div>"),
        ("- Item\n\n    !!! note\n        In.\n- Next", "<p>In.</p></div></li><li>"),
        ("::: tip 提示\nIn.\n:::\nOut.", "提示</p><p>In.</p></div><p>Out.</p>"),
        (":::danger[Stop]\nIn.\n:::", 'class="callout danger"><p class="label">Stop</p>'),
        ("::: info\n```\n:::\n```\n:::", "<code>:::</code></pre></figure></div>"),
        (":::: details A\n::: tip\nIn.\n:::\n::::", "<p>In.</p></div></details>"),
        ("::: tip\nNever closed.", "Tip</p><p>Never closed.</p></div>"),
        ("::: tip\nOpen.\n::: info\nIn.\n:::", '<p>Open.</p><div class="callout note">'),
        ("!!! tip\n    In.\n\n\n    Still.", "<p>In.</p><p>Still.</p></div>"),
        ("{{< warning >}}\nHot.\n{{< /warning >}}", "Warning</p><p>Hot.</p></div>"),
        (
            "```{admonition} Mind\n:class: danger\nHot.\n```",
            'danger"><p class="label">Mind</p><p>Hot',
        ),
        ("> **Warning**\n> Hot.", 'class="callout warning"><p class="label">Warning</p><p>Hot.'),
        ("A\n\n[[toc]]\n\n%% Private. %%\n\nB", "<p>A</p><p>B</p>"),
        ("<<< @/app.js", "<code>&lt;&lt;&lt; @/app.js</code>"),
        ("??? who wrote this", "<p>??? who wrote this</p>"),
        ("```{note}\nIn.\n```", '<p class="label">Note</p><p>In.</p>'),
        ("::: shop.Cart\n    :members:", "The reference for <code>shop.Cart</code>"),
        ("(setup)=\n## Start", '<span data-anchor="setup"></span><h2'),
        ("## 安装 {#install}", '<h2 data-anchor="install">安装</h2>'),
        ("## Use `a.b`\n## Use `a.b`", '<h2 data-anchor="use-ab-1">'),
        ('## Flags <Badge text="new" />', 'Flags <span class="badge">new</span></h2>'),
        ("```toml [app.toml]\nx\n```", '<figcaption class="label">app.toml</figcaption>'),
        ("```python\nreturn 1 < 2\n```", "<span class=k>return</span><span class=n>1</span> &lt;"),
        ("```\n!!! note\n[[a]]\n```", "<code>!!! note\n[[a]]</code>"),
        ("![A chart](c.png){: .wide }", ">A chart</span></p>"),
        ("Press <kbd onclick=x>Esc</kbd>", "Press <kbd>Esc</kbd>"),
        ("A <Badge>new</Badge> flag", 'A <span class="badge">new</span> flag'),
        ('<a href="https://example.org" onclick=x>It</a>', '<a href="https://example.org" target'),
        ('<a href="javascript:x">It</a>', '<a class="dead"'),
        ('<picture><source srcset="a"><img alt="A kiln"></picture>', '<p><span class="image"'),
        ("::: unknown\nIn.\n:::", "<div><p>In.</p></div>"),
        ("Run add <name>", "Run add &lt;name&gt;"),
        ("So.[^a]\n\n[^a]: Why.", 'data-anchor="footnote-a"><sup>a</sup><p>Why.</p>'),
        ("The class [^a-z] matches.", "The class [^a-z] matches."),
        ("".join(f"{'  ' * depth}- d{depth}\n" for depth in range(15)), "d14"),
        ("Call {py:func}`~kiln.fire`.", "Call <code>fire</code>."),
        ("*See {ref}`the rules <firing>`* and {pep}`8`.", "<em>See the rules</em> and PEP 8."),
        ("Write `` {func}`fire` `` for it.", "<code>{func}`fire`</code>"),
    ],
)
def test_markup_is_rendered(body, expected):
    assert expected in html_of(body)


@pytest.mark.parametrize("quote", ["See `the", "See **the", "See [the", "See [the](a", "See *the*"])
def test_a_quotation_that_ends_within_markup_is_plain(quote):
    assert markdown.plain_quote(quote) == "See the"


FRAGMENTS = [
    *("<", ">", '"', "'", "\n", "\n\n", "    ", "`", "```", "&lt;", "&quot;", "<!--", "-->"),
    *("<script>", "<img src=x onerror=y>", "<a href=", "<p id=", " onclick=y ", "javascript:y"),
    *("[", "](", ")", "[[", "]]", "[^1]", "[^1]: ", "# ", "{#", "}", "> [!", "- [x] ", "|", "-|-"),
    *("!!! a ", "::: tip ", ":::", '=== "', "<Badge text=", "/>", "https://a.example/", "(a)="),
    *(
        "{ref}`",
        "{doc}`",
        "{note}",
        "{{< tip >}}",
        ":class: ",
        '<input class="task-list-item-checkbox"',
    ),
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join))
def test_no_text_makes_a_tag_that_runs_or_loads(body):
    html = markdown.to_html(body, NoNotes())
    tags = re.sub(r'"[^"]*"', "", "".join(re.findall(r"<[^>]*>", html)))
    assert not re.search(r"<(script|img)|\s(on\w+|src)=", tags)
    assert not re.search(r'<a href="(?!https://)', html)


def test_links_lead_to_the_note_that_they_name(project):
    for name in ("ADR-1", "ADR-10", "连接池", "two words"):
        project.note(f"decisions/{name}", f"# About {name}\n\n## Why\n\nText.")
    project.note("short-term/maxims/new", "# A new maxim\n\nText.")
    body = """[one](ADR-1.md) [ten](ADR-10.md) [pool](连接池.md) [spaced](two%20words.md)
        [section](ADR-10.md#why) [here](#end) [moved](../maxims/new.md) [gone](ADR-100.md)
        [[ADR-10]] [[ADR-1|named]] [[ADR-1#Why]] [[nowhere]] `maxims/new` [by name][r]

[r]: ADR-10.md"""
    project.note("decisions/start", body)
    assert links_of(shown(project, "decisions/start")) == {
        "one": "#decisions/ADR-1",
        "ten": "#decisions/ADR-10",
        "pool": "#decisions/%E8%BF%9E%E6%8E%A5%E6%B1%A0",
        "spaced": "#decisions/two%20words",
        "section": "#decisions/ADR-10?at=why",
        "here": "#decisions/start?at=end",
        "moved": "#maxims/new",
        "gone": "",
        "About ADR-10": "#decisions/ADR-10",
        "named": "#decisions/ADR-1",
        "About ADR-1 § Why": "#decisions/ADR-1?at=Why",
        "nowhere": "",
        "<code>maxims/new</code>": "#maxims/new",
        "by name": "#decisions/ADR-10",
    }


def test_links_written_for_a_docs_site(project):
    project.write("config.toml", 'include = ["docs/**/*.md"]\n')
    for name in ("guide/index", "guide/setup", "api/setup"):
        project.code(f"docs/{name}.md", "Text.")
    body = """[bare](./setup) [html](../api/setup.html) [folder](../guide/) [root](/api/setup)
        [from a page's folder](../../api/setup/) [unclear](/setup) [code](../../src/setup.py)"""
    project.code("docs/guide/start.md", body)
    assert links_of(shown(project, "repo:docs/guide/start")) == {
        "bare": "#repo:docs/guide/setup",
        "html": "#repo:docs/api/setup",
        "folder": "#repo:docs/guide/index",
        "root": "#repo:docs/api/setup",
        "from a page's folder": "#repo:docs/api/setup",
        "unclear": "",
        "code": "",
    }
    edge = {"source": "repo:docs/guide/start", "target": "repo:docs/api/setup", "kind": "related"}
    assert edge in contents(project)["edges"]


def test_a_link_or_a_route_tells_nothing_of_a_note_outside_the_scope(project):
    project.note("hidden", "Text.", title="Merger plans", tags=["b"], id="plans")
    project.note("open", "[[plans]] [path](hidden.md) [site](hidden)", tags=["a"])
    routes = "| opening | `open` (also `hidden`) | Words that it no longer holds. |"
    project.write(
        "MEMORY.md",
        f"<!-- pensieve:routes:start -->\n{routes}\n<!-- pensieve:routes:end -->\n",
    )
    found = contents(project, env={"PENSIEVE_TAGS": "a"})
    assert set(links_of(found["notes"][0]).values()) == {""}
    assert [route["also"] for route in found["routes"]] == [[]]
    assert found["edges"] == []
    assert "Merger" not in json.dumps(found)


def test_a_sphinx_role_that_names_a_page_is_a_link(project):
    project.note("guide/glazes", "# Glazes\n\nText.")
    project.note("guide/n", "See {doc}`the glazes <glazes>`.")
    assert links_of(shown(project, "guide/n")) == {"the glazes": "#guide/glazes"}


def test_a_title_is_shown_once_and_without_markup(project):
    project.note("n", "# The `run` command {#run}\n\nText.")
    note = shown(project, "n")
    assert note["title"] == "The run command"
    assert note["html"] == "<p>Text.</p>\n"


def test_a_route_to_a_retired_note_is_not_served(project):
    project.note("old", "Text.", status="superseded")
    project.write("MEMORY.md", "| the old way | `old` | So. |\n")
    (route,) = contents(project)["routes"]
    assert (route["entry"], route["served"], route["state"]) == ("old", False, "retired")


@pytest.fixture
def kiln(project):
    project.note("kiln", "The kiln is fired at 900 degrees.", title="Firing the kiln")
    project.api.models.create("Firing", "How is the kiln fired?", wait=True, stale_when="any")
    return project


def model_of(project):
    return shown(project, "models/firing")["model"]


def lines_of(project):
    return [line for reason in model_of(project)["reasons"] for line in reason["lines"]]


def passages_of(project):
    (item,) = [item for item in contents(project)["review"] if item["kind"] == "stale_model"]
    return [one["html"].strip() for one in item["evidence"]]


def test_a_changed_source_shows_the_words_that_changed(kiln):
    kiln.replace("kiln.md", "900", "950")
    assert lines_of(kiln) == ["The kiln is fired at <del>900</del><ins>950</ins> degrees."]


@pytest.mark.parametrize("template", ["{edited} {twin}", "{twin} {edited}"])
def test_a_changed_sentence_is_not_compared_with_a_sentence_of_the_same_pattern(kiln, template):
    edited, twin = "The kiln is fired at 950 degrees.", "The kiln is opened at 900 degrees."
    kiln.replace(
        "kiln.md", "The kiln is fired at 900 degrees.", template.format(edited=edited, twin=twin)
    )
    assert lines_of(kiln) == ["The kiln is fired at <del>900</del><ins>950</ins> degrees."]


def test_a_source_that_an_llm_quoted_shows_the_words_that_changed(kiln, server):
    server.script = [quoting]
    kiln.api.models.refresh("firing", force=True, wait=True, engine="anthropic")
    kiln.replace("kiln.md", "The kiln is", "The oven is")
    assert "<del>kiln</del><ins>oven</ins>" in lines_of(kiln)[0]


def test_a_source_that_grew_shows_what_the_model_lacks(kiln):
    kiln.replace("kiln.md", "degrees.", "degrees. It cools for a day.")
    assert lines_of(kiln) == [
        "Firing the kiln: The kiln is fired at 900 degrees. It cools for a day."
    ]


@pytest.fixture
def firing_guide(project):
    def write(heading, text):
        project.note("kiln", f"# Pottery\n\n## {heading}\n\n{text}\n\n## Clay\n\nIt is grey.")
        project.api.models.create("Firing", "How is the kiln fired?", wait=True, stale_when="any")
        return project

    return write


TWO_PARAGRAPHS = "The kiln is fired at 900 degrees.\n\nFire it slowly."


@pytest.mark.parametrize(
    ("heading", "text"),
    [
        ("Firing the kiln", TWO_PARAGRAPHS),
        ("Firing the *big* kiln", "The kiln is fired at 900 degrees."),
        ("Firing the kiln with `**options`", TWO_PARAGRAPHS),
        ("Firing the kiln", "The *big* kiln is fired with [gas].\n\n[gas]: https://example.com"),
    ],
)
def test_cited_words_that_stand_are_not_shown_as_changed(firing_guide, heading, text):
    project = firing_guide(heading, text)
    # A model with no marks of passages depends on the whole of each note that it cites.
    (path,) = project.root.glob("models/*.md")
    path.write_text(path.read_text().partition("<!-- pensieve:seen")[0])
    project.replace("kiln.md", "It is grey.", "It is red.")
    (reason,) = model_of(project)["reasons"]
    assert reason["lines"] == []
    assert "<p>It is red.</p>" in passages_of(project)


def test_a_claim_of_several_paragraphs_shows_only_the_one_that_changed(firing_guide):
    project = firing_guide("Firing the kiln", TWO_PARAGRAPHS)
    project.replace("kiln.md", "slowly", "fast")
    assert lines_of(project) == ["Fire it <del>slowly</del><ins>fast</ins>."]


def test_a_changed_line_of_code_is_shown_alone_and_is_not_taken_for_its_neighbour(firing_guide):
    code = "```sh\nkiln fire --step 3 <log\nkiln fire --step 13 <log\n```"
    project = firing_guide("Firing the kiln", f"Fire the kiln so:\n\n{code}")
    project.replace("kiln.md", "step 3", "step 400")
    changed = ["kiln fire --step <del>3</del><ins>400</ins> &lt;log"]
    assert lines_of(project) == changed
    project.api.models.refresh("firing", wait=True)
    assert model_of(project)["versions"][0]["changes"] == changed


@pytest.mark.parametrize(
    ("text", "old", "new", "line"),
    [
        ("Fire the kiln for `2**8` s.", "2**8", "2**9", "2**<del>8</del><ins>9</ins> s."),
        (
            "Fire the kiln [daily](https://a.example/b/c/d/e/f/g).",
            "daily](https://a.example/b/c/d/e/f/g",
            "weekly](https://wiki.test/t/u/v/w/x/y/z",
            "Fire the kiln <del>daily</del><ins>weekly</ins>.",
        ),
    ],
)
def test_changed_words_are_compared_as_they_are_read(firing_guide, text, old, new, line):
    project = firing_guide("Firing the kiln", text)
    project.replace("kiln.md", old, new)
    (changed,) = lines_of(project)
    assert changed.endswith(line)


def test_a_credential_that_came_into_a_cited_line_of_code_is_not_shown(firing_guide):
    token = "ghp_" + "a1B2c3" * 6
    code = "```sh\nkiln fire --user bob --token $TOKEN --fast\n```"
    project = firing_guide("Firing the kiln", f"Fire the kiln so:\n\n{code}")
    project.replace("kiln.md", "$TOKEN", token)
    assert "$TOKEN" in lines_of(project)[0]
    assert token not in json.dumps(contents(project))


def test_a_claim_of_several_paragraphs_shows_its_words_when_the_source_is_gone(firing_guide):
    project = firing_guide("Firing the kiln", TWO_PARAGRAPHS)
    (project.root / "kiln.md").unlink()
    assert lines_of(project) == ["Pottery › Firing the kiln: The kiln is fired at 900 degrees."]


def test_a_deleted_source_shows_the_claims_that_rested_on_it(kiln):
    (kiln.root / "kiln.md").unlink()
    assert lines_of(kiln) == ["The kiln is fired at 900 degrees."]


def test_steps_in_a_new_order_are_shown_under_their_headings(project):
    def write(*steps):
        sections = (f"## Step {at}\n\n{step}" for at, step in enumerate(steps, 1))
        project.note("kiln", "# Firing the kiln\n\n" + "\n\n".join(sections))

    write("Load the kiln to fire it.", "Light the kiln to fire it.")
    project.api.models.create("Firing", "How is the kiln fired?", wait=True)
    write("Light the kiln to fire it.", "Load the kiln to fire it.")
    assert lines_of(project) == [
        "Firing the kiln › Step 1: Light the kiln to fire it.",
        "Firing the kiln › Step 2: Load the kiln to fire it.",
    ]


def test_new_evidence_shows_its_words(kiln):
    kiln.note("gas", "The kiln is fired with gas <now>.", title="Fuel")
    assert passages_of(kiln) == ["<p>The kiln is fired with gas &lt;now&gt;.</p>"]


def test_an_edit_by_hand_is_the_newest_difference(kiln):
    kiln.replace("models/firing.md", "- The kiln", "- Our kiln")
    edited, first = model_of(kiln)["versions"]
    assert edited["number"] is None
    assert edited["changes"][0].startswith("<del>The</del><ins>Our</ins> kiln")
    assert first["changes"] is None


def test_the_history_shows_steps_in_a_new_order_and_a_new_heading(project):
    steps = ["Load the kiln.", "Close the kiln door.", "Light the kiln."]

    def write(heading, order):
        listed = "\n".join(f"{at}. {steps[step]}" for at, step in enumerate(order, 1))
        project.note("kiln", f"# Firing the kiln\n\n## How to fire {heading}\n\n{listed}")

    write("the kiln", [0, 1, 2])
    project.api.models.create("Firing", "How is the kiln fired?", wait=True)
    write("the kiln", [2, 0, 1])
    project.api.models.refresh("firing", wait=True)
    (moved,) = model_of(project)["versions"][0]["changes"]
    assert re.fullmatch("<span.*Moved:</span> Light the kiln.", moved)

    heading = re.search(r"(?m)^## .*", project.read("models/firing.md"))[0]
    project.replace("models/firing.md", heading, f"{heading} today")
    (renamed,) = model_of(project)["versions"][0]["changes"]
    assert renamed.endswith("<ins> today</ins>")


def test_lines_are_reworded_added_removed_or_moved():
    old = ["Stays.", "Moves.", "保留 30 天的数据", "Dropped."]
    new = ["Moves.", "Stays.", "保留 30 周的数据", "A <new> line."]
    assert difference.of_lines(old, new) == [
        '<span class="quiet">Moved:</span> Moves.',
        "保留 30 <del>天</del><ins>周</ins>的数据",
        "<ins>A &lt;new&gt; line.</ins>",
        "<del>Dropped.</del>",
    ]


def test_a_diff_marks_the_changed_words_and_escapes_its_code():
    html = difference.of_code(" if a < b:\n-    wait(<600>)\n+    wait(<30>)\n+    other()\n…")
    rows = re.findall(r'<span class="(\w+)".*?>(.*)\n', html)
    assert rows == [
        ("same", "if a &lt; b:"),
        ("removed", "    wait(&lt;<del>600</del>&gt;)"),
        ("added", "    wait(&lt;<ins>30</ins>&gt;)"),
        ("added", "    other()"),
        ("gap", "…"),
    ]


def test_a_change_is_found_among_many_passages(firing_guide):
    others = "".join(f"\n\n## Glaze {at}\n\nGlaze {at} is mixed cold." for at in range(300))
    project = firing_guide("Firing the kiln", "The kiln is fired at `900` degrees.")
    project.replace("kiln.md", "# Pottery", f"# Pottery{others}")
    project.replace("kiln.md", "900", "950")
    assert lines_of(project) == ["The kiln is fired at <del>900</del><ins>950</ins> degrees."]
