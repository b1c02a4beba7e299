"""`bank`: the user's list of banks that are read in every project."""

from typing import TYPE_CHECKING, Annotated

from pensieve.api.banks import Banks
from pensieve.api.display import count
from pensieve.cli.options import Dir
from pensieve.cli.output import Console, Output
from pensieve.cli.spec import Arg, Opt, Shared

if TYPE_CHECKING:
    from pensieve.api.results import BankInfo

_NONE = (
    "No other bank is read. `pensieve note add … --personal` starts your own, "
    "and `pensieve bank add PATH --as NAME` adds another."
)


def _banks(dir: Dir = None) -> Banks:
    return Banks(Console(dir))


UsersBanks = Annotated[Banks, Shared(_banks)]


def add(
    banks: UsersBanks,
    path: Annotated[str, Arg("A project with a bank, or a folder of docs.")],
    name: Annotated[
        str | None, Opt("Its ids start with this. Default: the folder's name.", "NAME", flag="--as")
    ] = None,
) -> Output:
    """Read another bank in every project. It is never written."""
    bank = banks.add(path, name)
    text = f"Added {_described(bank)}\nIt is read in every project. Its ids start `{bank.name}:`."
    return Output(bank, text)


def list_(banks: UsersBanks) -> Output:
    """List the banks that you read in every project."""
    found = banks.list()
    return Output({"banks": found}, "\n".join(map(_described, found)) or _NONE)


def remove(banks: UsersBanks, name: Annotated[str, Arg("The bank's name.")]) -> Output:
    """Stop reading a bank. Its files stay."""
    bank = banks.remove(name)
    return Output(bank, f"Removed {bank.name} from your list. Its files stay in {bank.path}.")


def _described(bank: "BankInfo") -> str:
    if bank.problem:
        return f"{bank.name}: cannot be read. {bank.problem}"
    return f"{bank.name}: {count(bank.notes, 'note')} in {bank.path}"
