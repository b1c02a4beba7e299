import ast
import graphlib
import json
import re
import subprocess
import sys

import pytest

from tests.support import REPO

# A package may import only those before it.
LAYERS = """
    errors record sequences text bank formats search code history deps engines notes facts models answer install
    upkeep page api integrations cli
""".split()
HEAVY = {
    "typer",
    "tree_sitter",
    "pydantic",
    "rich",
    "anthropic",
    "httpx2",
    "tiktoken",
    "watchdog",
    "yaml",
    "markdown_it",
    "numpy",
    "mcp",
    "jsonschema",
    "filelock",
    "dataclasses",
}
MODULES = sorted((REPO / "pensieve").glob("*/**/*.py"))


def nodes(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def layer(path):
    return path.relative_to(REPO / "pensieve").parts[0]


def name_of(path):
    return ".".join(path.relative_to(REPO).with_suffix("").parts).removesuffix(".__init__")


def imported_by(path):
    """The package's modules that a file imports anywhere: at its top, in a function or for typing."""
    known, found = set(map(name_of, MODULES)), set()
    for node in nodes(path):
        if isinstance(node, ast.Import):
            found.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                whole = f"{node.module}.{alias.name}"
                found.add(whole if whole in known else node.module)
    return {name for name in found if name.startswith("pensieve.")}


IMPORTS = {name_of(path): imported_by(path) for path in MODULES}
LAYER_IMPORTS = [
    (module, module.split(".")[1], other.split(".")[1])
    for module, imported in IMPORTS.items()
    for other in imported
]


def test_imports_point_down():
    assert [(m, to) for m, own, to in LAYER_IMPORTS if LAYERS.index(to) > LAYERS.index(own)] == []


def test_the_front_ends_call_the_api_and_nothing_below_it():
    front_ends = ("cli", "integrations")
    allowed = (*front_ends, "api", "errors", "record", "sequences")
    assert [
        (m, to) for m, own, to in LAYER_IMPORTS if own in front_ends and to not in allowed
    ] == []
    in_front = (path for path in MODULES if layer(path) in front_ends)
    reaching = [
        p.name for p in in_front for node in nodes(p) if getattr(node, "attr", "") == "bank"
    ]
    assert reaching == []


def test_there_are_no_import_circles():
    assert list(graphlib.TopologicalSorter(IMPORTS).static_order())  # It raises on a circle.


def test_no_caller_tests_an_engines_class():
    calls = (node for path in MODULES for node in nodes(path) if isinstance(node, ast.Call))
    tests = [ast.unparse(call) for call in calls if ast.unparse(call.func) == "isinstance"]
    assert [test for test in tests if test.endswith("Engine)")] == []


def test_below_the_api_only_the_merge_and_the_list_of_banks_know_of_layers():
    below = LAYERS[LAYERS.index("formats") : LAYERS.index("api")]
    knowing = [
        name_of(path)
        for path in MODULES
        if layer(path) in below and path.parent.name != "layers"
        for node in nodes(path)
        if isinstance(node, ast.If | ast.IfExp | ast.BoolOp | ast.Compare | ast.ImportFrom)
        and re.search(r"\bbank\.name\b|\b[Ll]ayers?\b", ast.unparse(getattr(node, "test", node)))
    ]
    assert knowing == []


def test_only_one_module_spells_the_commands_that_settle_doubts():
    settling = re.compile(r"'(review|confirm|doctor', '--fix|model', '(brief|refresh))'|'--brief'")
    spelling = {
        name_of(path)
        for path in MODULES
        for node in nodes(path)
        if isinstance(node, ast.Call)
        and ast.unparse(node.func).endswith(("command", "Action"))
        and settling.search(ast.unparse(node))
    }
    assert spelling == {"pensieve.deps.actions"}


def test_there_is_one_kind_of_record():
    others = {"NamedTuple", "namedtuple", "TypedDict", "dataclass"}
    found = [
        (path.name, name.name)
        for path in MODULES
        for node in nodes(path)
        if isinstance(node, ast.ImportFrom)
        for name in node.names
        if name.name in others
    ]
    assert found == []


def test_no_module_uses_what_another_keeps_private():
    of_every_record = {"_replace", "_fields", "_defaults"}
    found = []
    for path in MODULES:
        defined = {node.name for node in nodes(path) if isinstance(node, ast.FunctionDef)}
        for node in nodes(path):
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                defined.add(node.attr)
        for node in nodes(path):
            names = []
            if isinstance(node, ast.ImportFrom):
                names = [name.name for name in node.names]
            elif isinstance(node, ast.Attribute) and ast.unparse(node) != "os._exit":
                names = [node.attr]
            private = {name for name in names if name[0] == "_" and not name.endswith("__")}
            found += [(path.name, name) for name in private - defined - of_every_record]
    assert found == []


def test_the_library_never_prints_or_exits():
    library = (path for path in MODULES if layer(path) not in ("cli", "integrations"))
    calls = {
        ast.unparse(node.func)
        for path in library
        for node in nodes(path)
        if isinstance(node, ast.Call)
    }
    assert not calls & {"print", "sys.exit", "exit", "input"}


@pytest.mark.parametrize(
    ("arguments", "also_absent"),
    [
        (["hook"], {"subprocess"}),
        (["ask", "How do I rotate a signing secret?", "--no-learn"], set()),
        (["recall", "queue"], set()),
        (["model", "show", "releasing"], set()),
        (["status"], set()),
        (["check"], {"pensieve.models.amending"}),
    ],
)
def test_start_up_imports_on_a_warm_index(project, arguments, also_absent):
    project.use_example(models=True).api.status()
    event = json.dumps(
        {"hook_event_name": "UserPromptSubmit", "prompt": "What are the rate limits?"}
    )
    command = [sys.executable, "-X", "importtime", "-m", "pensieve", *arguments]
    done = subprocess.run(
        command, input=event, cwd=project.path, capture_output=True, encoding="utf-8"
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.split("\n")}
    assert done.stdout
    assert "sqlite3" in loaded
    assert not loaded & (HEAVY | also_absent)


def test_consolidating_loads_no_refresh_code_when_no_model_waits_for_it(project):
    project.api.retain("Dana prefers email.")
    command = [sys.executable, "-X", "importtime", "-m", "pensieve", "consolidate"]
    done = subprocess.run(command, cwd=project.path, capture_output=True, encoding="utf-8")
    assert "1 new" in done.stdout
    assert "pensieve.models.sync" in done.stderr
    assert "pensieve.models.refresh" not in done.stderr
