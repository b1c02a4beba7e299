"""Does the hook give the right note, and otherwise keep silent? python -m benchmarks.hooks"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

_SETS = Path(__file__).with_name("hook_events")
_EXAMPLE = Path(__file__).parent.parent / ".pensieve-example"
_KINDS = ("edit", "failure", "prompt")

Case = dict[str, Any]


def build(project: Path, described: Case) -> None:
    if described.get("example"):
        shutil.copytree(_EXAMPLE, project / ".pensieve", ignore=shutil.ignore_patterns(".state"))
    for name, text in described["files"].items():
        path = project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def event_of(case: Case, project: Path) -> Case:
    if "edit" in case:
        given = {"file_path": str(project / case["edit"])}
        return {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": given}
    if "failure" in case:
        failure = {"tool_name": "Bash", "error": case["failure"]}
        return {"hook_event_name": "PostToolUseFailure", **failure}
    log = "\n".join(
        f"2026-03-04 10:{n % 60:02}:11 INFO request id={n * 7919} status=200 took={n + 3}ms"
        for n in range(case.get("pasted", 0))
    )
    return {"hook_event_name": "UserPromptSubmit", "prompt": case["prompt"].replace("{log}", log)}


def replies(described: Case, command: str) -> list[str]:
    """What is said to each event, each in a conversation of its own."""
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder).resolve()
        build(project, described)
        env = {"PATH": os.environ["PATH"], "HOME": str(project / "home"), "LANG": "C.UTF-8"}

        def run(name: str, stdin: str = "") -> bytes:
            return subprocess.check_output(
                [command, name], input=stdin.encode(), cwd=project, env=env
            )

        run("index")
        said = []
        for number, case in enumerate(described["events"]):
            event = event_of(case, project) | {"cwd": str(project), "session_id": str(number)}
            printed = run("hook", json.dumps(event))
            reply = json.loads(printed)["hookSpecificOutput"] if printed else {}
            said.append(reply.get("additionalContext", ""))
        return said


def tally(label: str, results: list[tuple[Case, str]]) -> str:
    right = [case["wants"] in said for case, said in results if "wants" in case]
    noise = [bool(said) for case, said in results if "wants" not in case]
    return (
        f"  {label}: the right note for {sum(right)} of {len(right)}, "
        f"anything for {sum(noise)} of the {len(noise)} others"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="*", default=sorted(_SETS.glob("*.toml")))
    parser.add_argument("--command", default=str(Path(sys.executable).with_name("pensieve")))
    parser.add_argument("--misses", action="store_true", help="print each event that went wrong")
    options = parser.parse_args()
    for path in options.sets:
        described = tomllib.loads(path.read_text(encoding="utf-8"))
        results = list(zip(described["events"], replies(described, options.command), strict=True))
        print(path.stem)
        for kind in _KINDS:
            print(tally(kind, [(case, said) for case, said in results if kind in case]))
        print(tally("all", results))
        for case, said in results:
            is_right = case["wants"] in said if "wants" in case else not said
            if options.misses and not is_right:
                print(f"\n{case}\n{said or '(silence)'}")


if __name__ == "__main__":
    main()
