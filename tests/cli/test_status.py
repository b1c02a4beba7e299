"""What `status` says that a bank holds."""


def test_the_projects_docs_are_not_counted_as_notes(project):
    project.write("config.toml", 'include = ["docs"]\n')
    for name in ("kiln", "glaze", "adr/0001-gas"):
        project.code(f"docs/{name}.md", f"# {name}\n\nText.")
    project.note("knowledge/fan", "# The fan waits\n\nUntil it is cool.")
    printed = project.run("status").stdout
    assert "- Notes: 1 (1 knowledge)\n- The project's docs: 3\n" in printed
    assert "extractive" not in printed
    assert sum(project.json("status")["docs"].values()) == 3


def test_a_learned_route_is_undone_by_the_command_that_is_offered(project):
    project.note("knowledge/tea", "Tea is served at four.")
    printed = project.run("ask", "When is tea served?", "--remember").stdout
    assert "`pensieve route remove 'When is tea served?'`" in printed
    assert "Routes from a question to its note: 1" in project.run("status").stdout
    project.run("route", "remove", "When is tea served?")
    assert "Routes" not in project.run("status").stdout
    assert project.api.ask("When is tea served?", learn=False).outcome == "answered"
