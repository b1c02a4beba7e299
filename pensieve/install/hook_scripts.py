"""Adding Pensieve's block to one hook script, and removing it so that the rest is unchanged.

A shell script gets the block at its top. Any other hook is moved to a sibling of the hooks folder,
and run by a script of ours. It keeps its name, since many hooks use it to tell which hook they are.
"""

import os
import re
from pathlib import Path

from pensieve.bank import templates
from pensieve.errors import InputError
from pensieve.install import hook_block
from pensieve.install.hook_places import text_of
from pensieve.install.plan import Plan, PlannedChange

_OUR_SHEBANG = "#!/bin/sh\n# Written by `pensieve install git`.\n"
_SHELL_SHEBANG = re.compile(r"#![^\n]*\b(?:ba|da|z|k)?sh\b[^\n]*\n")
_ASIDE = ".before-pensieve"
_RENAMING_CHAIN = f'exec "$0{_ASIDE}" "$@"\n'  # The earlier form, which hooks still hold.


def put(plan: Plan, path: Path, block: str, *, run_by_shell: bool = False) -> None:
    """Plan to put the block in a hook. `run_by_shell` (husky) needs no shebang or execute bit."""
    script = _own_text(path)
    old = hook_block.find(script)
    rest = script.replace(old, "", 1)
    shebang = _SHELL_SHEBANG.match(script)
    if not os.path.lexists(path):
        plan.set(path, _OUR_SHEBANG + block, executable=True)
    elif _is_ours(rest):
        _rewrite_ours(plan, path, block, rest.removeprefix(_OUR_SHEBANG))
    elif (shebang and os.access(path, os.X_OK)) or (run_by_shell and not path.is_symlink()):
        top = shebang[0] if shebang else ""  # The script may end in `exit` or `exec`.
        new = script.replace(old, block, 1) if old else top + block + script.removeprefix(top)
        plan.set(path, new)
    else:
        is_on = run_by_shell or os.access(path, os.X_OK)  # One that was switched off stays off.
        aside = _aside(path, path.name) if is_on else _renamed(path)
        _move_aside(plan, path, aside)
        chain = _chain(path.name) if is_on else ""
        plan.changes.append(
            PlannedChange(path, None, _OUR_SHEBANG + block + chain, executable=True)
        )


def take_out(plan: Plan, path: Path) -> None:
    """Plan to remove the block from a script, and to bring back a hook that was moved aside."""
    script = _own_text(path)
    block = hook_block.find(script)
    if not block:
        return
    rest = script.replace(block, "", 1)
    if not _is_ours(rest):
        plan.set(path, rest)
        return
    name = _chained_name(rest)
    aside = _aside(path, name) if name else _renamed(path)
    if os.path.lexists(aside):
        plan.move(aside, path)
    else:
        plan.set(path, None)
    if name and aside.parent.is_dir():  # Any hook that still runs from there recreates the links.
        links = [link for link in aside.parent.iterdir() if _is_sibling_link(link)]
        plan.leftovers += [link for link in links if link != aside]


def _rewrite_ours(plan: Plan, path: Path, block: str, chain: str) -> None:
    if chain == _RENAMING_CHAIN and os.path.lexists(_renamed(path)):
        name = path.name.partition(".")[0]
        _move_aside(plan, _renamed(path), _aside(path, name))
        chain = _chain(name)
    new = _OUR_SHEBANG + block + chain
    if new != text_of(path) or not os.access(path, os.X_OK):
        plan.changes.append(PlannedChange(path, plan.read(path), new, executable=True))


def _move_aside(plan: Plan, path: Path, aside: Path) -> None:
    if os.path.lexists(aside) and not _is_sibling_link(aside):
        raise InputError(f"{aside} is in the way. Remove it, or merge it into {path}.")
    if path.is_relative_to(plan.project) and not aside.is_relative_to(plan.project):
        raise InputError(f"{path} cannot be moved aside. Add `pensieve check --staged` to it.")
    plan.move(path, aside)


def _own_text(path: Path) -> str:
    """Return a script's text, or "" for a link, whose target may be shared and is not edited."""
    return "" if path.is_symlink() else text_of(path)


def _is_ours(rest: str) -> bool:
    chains = ("", _RENAMING_CHAIN, _chain(_chained_name(rest)))
    return any(rest == _OUR_SHEBANG + chain for chain in chains)


def _chain(name: str) -> str:
    return templates.render("integrations/chain.sh", name=name)


def _chained_name(script: str) -> str:
    match = re.search(r"(?m)^pensieve_hook=([a-z][a-z.-]*)$", script)
    return match[1] if match else ""


def _aside(path: Path, name: str) -> Path:
    """Return where to move a hook: at the same depth, so relative paths and links still work."""
    return Path(os.path.realpath(path.parent) + _ASIDE, name)


def _renamed(path: Path) -> Path:
    """Return where a disabled hook is kept, even if a manager has since renamed our script."""
    return path.with_name(path.name.partition(".")[0] + _ASIDE)


def _is_sibling_link(path: Path) -> bool:
    """Whether the path is one of the links that chain.sh makes."""
    if not path.is_symlink():
        return False
    hooks = path.parent.name.removesuffix(_ASIDE)
    target = os.readlink(path)
    return target == f"../{hooks}/{path.name}" or target.startswith(f"../{path.parent.name}/")
