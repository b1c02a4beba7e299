"""Git hooks. In an existing shell script ours is a marked block; any other hook is moved aside and chained."""

import os
import re
import shlex
from pathlib import Path

from pensieve.bank import files, templates
from pensieve.bank.folder import Bank, git_root
from pensieve.errors import InputError
from pensieve.integrations.changes import Change, Plan
from pensieve.upkeep import git

_HOOKS = ("pre-commit", "post-merge", "post-checkout", "post-commit")
_BLOCK = r"(?s)# >>> pensieve >>>\r?\n.*?# <<< pensieve <<<\r?\n"
_OUR_SHEBANG = "#!/bin/sh\n# Written by `pensieve install git`.\n"
_ASIDE = ".before-pensieve"
_CHAIN = f'exec "$0{_ASIDE}" "$@"\n'


def install(bank: Bank, *, strict: bool, sync: bool) -> Plan:
    plan, folder = _start(bank)
    bodies = {
        "pre-commit": templates.render(
            "integrations/pre-commit.sh", on_findings="exit 1" if strict else ":"
        ),
        "post-merge": templates.render("integrations/background.sh", command="index"),
        "post-checkout": templates.render("integrations/background.sh", command="index"),
        "post-commit": templates.render("integrations/background.sh", command="sync")
        if sync
        else None,
    }
    place = shlex.quote(bank.root.relative_to(plan.project).as_posix())
    for name, body in bodies.items():
        if body is None:
            _remove(plan, folder / name)
        else:
            _add(
                plan,
                folder / name,
                templates.render("integrations/hook.sh", bank=place, body=body.rstrip()),
            )
    return plan


def uninstall(bank: Bank) -> Plan:
    plan, folder = _start(bank)
    for name in _HOOKS:
        _remove(plan, folder / name)
    return plan


def _start(bank: Bank) -> tuple[Plan, Path]:
    top = git_root(bank.project)
    if top is None:
        raise InputError(f"{bank.project} is not in a git repository.")
    # This follows core.hooksPath, and in a worktree gives the folder that all of them share.
    return Plan(top), Path(
        os.path.normpath(top / git.line(top, "rev-parse", "--git-path", "hooks"))
    )


def _script(path: Path) -> str | None:
    """The hook's text, if it is a shell script of its own that can take a block."""
    try:
        raw = "" if path.is_symlink() else files.read(path).raw
    except files.Unreadable:
        return None
    return raw if re.match(r"#![^\n]*\b(?:ba|da|z|k)?sh\b[^\n]*\n", raw) else None


def _add(plan: Plan, path: Path, block: str) -> None:
    script = _script(path)
    if not os.path.lexists(path):
        plan.set(path, _OUR_SHEBANG + block, executable=True)
    elif script and re.search(_BLOCK, script):
        plan.set(path, re.sub(_BLOCK, lambda _: block, script))
    elif script and os.access(path, os.X_OK):
        shebang, _, rest = script.partition(
            "\n"
        )  # At the top, since the script may end in `exit` or `exec`.
        plan.set(path, f"{shebang}\n{block}{rest}")
    else:
        aside = path.with_name(path.name + _ASIDE)
        if os.path.lexists(aside):
            raise InputError(f"{aside} is in the way. Remove it, or merge it into {path.name}.")
        chain = _CHAIN * os.access(path, os.X_OK)  # A hook that was switched off stays off.
        plan.changes += [
            Change(aside, None, None, moved_from=path),
            Change(path, None, _OUR_SHEBANG + block + chain, True),
        ]


def _remove(plan: Plan, path: Path) -> None:
    script = _script(path)
    if not script or not re.search(_BLOCK, script):
        return
    rest, aside = re.sub(_BLOCK, "", script), path.with_name(path.name + _ASIDE)
    if rest not in (_OUR_SHEBANG, _OUR_SHEBANG + _CHAIN):
        plan.set(path, rest)
    elif os.path.lexists(aside):
        plan.changes.append(Change(path, None, None, moved_from=aside))
    else:
        plan.set(path, None)
