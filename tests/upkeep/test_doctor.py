INVALID = "---\r\n# comment\r\ntitle: Commit: the pipeline\r\ntags: [a]\r\n---\r\nBody.\r\n"


def test_each_kind_of_finding(project):
    project.write("invalid.md", INVALID)
    project.note("links", "[[nowhere]] [[twin]]", tags=["A"])
    for name in ("one/twin", "two/twin", "short-term/two/twin", "slow_orphan"):
        project.note(name, "Text.", tags=["a"])
    project.note("short-term/maxims/old", "Text.", created="2020-01-01")
    project.note("dated", "Text.", created="01/02/2026")
    project.write("MEMORY.md", "line\n" * 300)
    report = project.json("doctor", code=1)
    assert {(finding["kind"], finding["id"]) for finding in report["findings"]} == {
        ("invalid_yaml", "invalid"),
        ("unreadable_date", "dated"),
        ("broken_link", "links"),
        ("ambiguous_link", "links"),
        ("twin_id", "two/twin"),
        ("tag_case", "links"),
        ("due_for_review", "maxims/old"),
        ("orphaned_slow_note", "slow_orphan"),
        ("oversized_memory", "MEMORY"),
    }
    assert (report["engine"], report["token_counter"]) == ("extractive", "estimate")


def test_fix_is_minimal_and_a_dry_run_only_shows_it(project):
    project.write("invalid.md", INVALID)
    own = "| mine | gone | kept |\n<!-- pensieve:routes:start -->\n{}<!-- pensieve:routes:end -->\n"
    project.write("MEMORY.md", own.format("| learned | gone | dropped |\n"))
    before = project.tracked()
    assert (
        '+title: "Commit: the pipeline"'
        in project.run("doctor", "--fix", "--dry-run", code=1).stdout
    )
    assert project.tracked() == before
    project.run("doctor", "--fix", code=1)
    assert project.read("invalid.md") == INVALID.replace(
        "Commit: the pipeline", '"Commit: the pipeline"'
    )
    assert project.read("MEMORY.md") == own.format("")


def test_init_adopts_a_folder_imports_the_agents_routes_and_is_safe_to_repeat(project):
    project.write("knowledge/cursor/content.md", INVALID)
    wand = "../.claude/agent-memory/pensieve-wand"
    project.write(
        f"{wand}/MEMORY.md",
        "| cursor | knowledge/cursor | Ask. |\n- [storm](slow_storm.md) — [slow] odd\n- [x](own.md) — y\n",
    )
    project.write(f"{wand}/slow_storm.md", "**Known clues**: twice")
    result = project.json("init")
    assert (result["routes_imported"], result["copied"]) == (2, ["slow_storm.md"])
    before = project.tracked()
    assert project.json("init")["created"] == []
    assert project.tracked() == before
    assert project.read("knowledge/cursor/content.md") == INVALID
    assert project.read(".state/.gitignore") == "*\n"


def test_migrate_copies_and_never_deletes_or_overwrites(project):
    for name in ("maxims/new.md", "maxims/both.md", "SKILL.md"):
        project.code(f".claude/skills/pensieve/{name}", "Old.")
    project.write("maxims/both.md", "Mine.")
    assert project.json("migrate", "--dry-run")["copied"] == ["maxims/new.md"]
    assert len(project.tracked()) == 1
    assert project.json("migrate")["conflicts"] == [".claude/skills/pensieve/maxims/both.md"]
    assert (project.read("maxims/new.md"), project.read("maxims/both.md")) == ("Old.", "Mine.")
    assert project.read("../.claude/skills/pensieve/maxims/new.md") == "Old."
    assert "SKILL.md" not in project.tracked()
