"""`install git` and `uninstall git`, beside the user's own hooks and any hook manager's."""

import shlex
import shutil
import textwrap
from collections.abc import Mapping

from pensieve.bank.folder import Bank
from pensieve.bank.git import git_root
from pensieve.errors import InputError
from pensieve.install import hook_block, hook_scripts
from pensieve.install.hook_block import HOOKS, POST_COMMIT, PRE_COMMIT
from pensieve.install.hook_places import HookPlaces, text_of
from pensieve.install.plan import Plan


def install(bank: Bank, *, strict: bool, sync: bool) -> Plan:
    """Plan to put the bank's block in each hook, and to take it out of displaced copies."""
    plan, places, place = _start(bank)
    by_hand = f"pensieve --dir {shlex.quote(place)} check --staged"
    if places.is_for_all_repositories():
        raise InputError(
            f"core.hooksPath makes {places.folder} the hooks of all your repositories, so nothing "
            "was written there. Give this one its own with `git config core.hooksPath "
            f"{shlex.quote(str(places.git_folder / 'hooks'))}` and run this again, or have your "
            f"pre-commit hook run `{by_hand}`."
        )
    for_lefthook = {}
    for hook in HOOKS:
        banks = _installed(places, hook)
        if hook == POST_COMMIT and not sync:
            banks.pop(place, None)
        else:
            banks[place] = strict
        block = hook_block.render(hook, banks)
        home = places.home(hook)
        for script in places.scripts(hook):
            if script != home or not block:
                hook_scripts.take_out(plan, script)
        if block and home == places.lefthook_local:
            for_lefthook[hook] = block
        elif block:
            hook_scripts.put(plan, home, block, run_by_shell=places.has_husky)
    _configure_lefthook(plan, places, for_lefthook, by_hand)
    plan.notices += _advice(places)
    if not strict:
        plan.notices.append(
            "The hook only warns. To have it block a commit, install with --strict."
        )
    return plan


def uninstall(bank: Bank) -> Plan:
    """Plan to take the bank out of each hook. Other banks, and an edited block, stay."""
    plan, places, place = _start(bank)
    for_lefthook = {}
    for hook in HOOKS:
        for script in dict.fromkeys([*places.scripts(hook), places.top / ".husky" / hook]):
            block = hook_block.find(text_of(script))
            if place not in hook_block.banks_in(block):
                continue
            if hook_block.is_edited(hook, block):
                plan.notices.append(f"Left Pensieve's block in {script}: it has been edited.")
            elif rest := _without(hook, block, place):
                plan.set(script, text_of(script).replace(block, rest, 1))
            else:
                hook_scripts.take_out(plan, script)
        if rest := _without(hook, places.lefthook_block(hook), place):
            for_lefthook[hook] = rest
    if any(map(places.lefthook_block, HOOKS)):
        plan.own_file(places.lefthook_local, _lefthook_config(for_lefthook))
    return plan


def is_strict(bank: Bank) -> bool:
    """Whether the installed pre-commit hook blocks a commit for this bank's findings."""
    _, places, place = _start(bank)
    return any(hook_block.banks_in(block).get(place) for block in places.blocks(PRE_COMMIT))


def _start(bank: Bank) -> tuple[Plan, HookPlaces, str]:
    top = git_root(bank.project)
    if top is None:
        raise InputError(f"{bank.project} is not in a git repository.")
    places = HookPlaces(top)
    return Plan(top, private=places.git_folder), places, bank.root.relative_to(top).as_posix()


def _installed(places: HookPlaces, hook: str) -> dict[str, bool]:
    """Return the banks in a hook's blocks, even displaced ones, with whether each is strict."""
    banks: dict[str, bool] = {}
    for block in places.blocks(hook):
        if hook_block.is_edited(hook, block):
            raise InputError(
                f"Pensieve's block in the {hook} hook has been edited, so nothing was changed. "
                "To have it written afresh, delete it first."
            )
        banks |= hook_block.banks_in(block)
    return banks


def _without(hook: str, block: str, place: str) -> str:
    banks = hook_block.banks_in(block)
    banks.pop(place, None)
    return hook_block.render(hook, banks)


def _configure_lefthook(
    plan: Plan, places: HookPlaces, blocks: Mapping[str, str], by_hand: str
) -> None:
    local = places.lefthook_local
    if not blocks and not any(map(places.lefthook_block, HOOKS)):
        return
    if PRE_COMMIT in blocks and places.lefthook_runs_check():
        plan.notices.append("lefthook's config runs the check already, and is left as it is.")
    elif plan.owns(local):
        plan.own_file(local, _lefthook_config(blocks))
    elif PRE_COMMIT in blocks:
        raise InputError(
            f"lefthook runs this repository's hooks, and {local.name} is yours, so nothing was "
            f"changed. Add this to it:\n\n{PRE_COMMIT}:\n  commands:\n    pensieve:\n"
            f"      run: {by_hand}"
        )
    elif blocks:
        plan.notices.append(f"Left out {', '.join(blocks)}: lefthook has it, and {local} is yours.")


def _lefthook_config(blocks: Mapping[str, str]) -> str | None:
    sections = [
        f"{hook}:\n  commands:\n    pensieve:\n      run: |\n{textwrap.indent(block, ' ' * 8)}"
        for hook, block in blocks.items()
    ]
    return "".join(sections) or None


def _advice(places: HookPlaces) -> list[str]:
    advice = []
    if shutil.which("pensieve") is None:
        advice.append("`pensieve` is not on PATH. The hooks do nothing until it is.")
    waiting = {
        "lefthook": places.lefthook_configs() and places.home(PRE_COMMIT) != places.lefthook_local,
        "husky": (places.top / ".husky").is_dir() and ".husky" not in places.folder.parts,
    }
    for manager, is_waiting in waiting.items():
        if is_waiting:
            advice.append(f"When {manager} installs its pre-commit hook, run this command again.")
    return advice
