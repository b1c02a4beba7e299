"""Every command, and a walk through nearly all of them on the example bank."""

from pensieve.cli import commands

EVERY = [
    (name, *sub)
    for name, entry in commands.ALL.items()
    for sub in ([()] if isinstance(entry, str) else [(word,) for word in entry[1].split()])
]
_TOUR = """init; status; contents; read rate-limits; ask rollback; recall queue; reflect deploy; graph; view
why relay/log.py; why relay/worker.py; usage; index
migrate; note list; note show rate-limits; route list; route add kafka postgres-queue; retain Tea
facts; pin; review; consolidate --brief; confirm rate-limits
consolidate; sync; check; doctor; model create --preset engineering P --wait; model list
model show p-pitfalls; model brief p-pitfalls
model history p-pitfalls; model update p-pitfalls --max-tokens 300
model refresh --stale --dry-run; model refresh --stale --wait; model diff p-pitfalls
model rollback p-pitfalls 1; model delete p-pitfalls; ops list; ops wait
note add maxim M --body Text; note edit m --body Words
note promote m; note retire m; forget m; route slow S
route remove S; ask kafka --wrong; route wrong; route wrong --remove kafka; uninstall semantic
install git; uninstall git; install ci; uninstall ci; install claude
uninstall claude; install agents-md; uninstall agents-md
install codex; uninstall codex; install gemini; uninstall gemini
install cursor; uninstall cursor; install copilot; uninstall copilot
install opencode; uninstall opencode; install engine extractive; uninstall engine
bank add .pensieve --as itself; bank list; bank remove itself"""
TOUR = [line.split() for line in _TOUR.replace("\n", ";").split(";")]
