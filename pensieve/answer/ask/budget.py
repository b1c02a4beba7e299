"""The budget of one System 2 run. Every look-up, by the policy or an LLM, is charged here first."""

from pensieve.bank.config import Config

READ, SEARCH, CALL = "reads", "searches", "calls"
_BARREN_LIMIT = 2


class Refused(Exception):
    """Raised for a look-up that the budget does not allow. The message is for the requester."""


class Budget:
    def __init__(self, config: Config) -> None:
        self.limits = {
            READ: config.budget_reads,
            SEARCH: config.budget_searches,
            CALL: config.budget_calls,
        }
        self.spent = dict.fromkeys(self.limits, 0)
        self.ran_out = False
        self._barren = 0

    @property
    def barren(self) -> bool:
        """Whether the last two look-ups found nothing new."""
        return self._barren >= _BARREN_LIMIT

    def allows(self, kind: str) -> bool:
        return all(self.spent[resource] < self.limits[resource] for resource in (kind, CALL))

    def spend(self, kind: str = CALL) -> None:
        """Charge one look-up, or raise Refused. A read or a search also counts as a call."""
        if self.barren and kind != READ:
            raise Refused("The last two look-ups found nothing new. Answer now from what you have.")
        for resource in (CALL, kind):
            if self.spent[resource] >= self.limits[resource]:
                self.ran_out = True
                raise Refused(
                    f"The budget of {self.limits[resource]} {resource} is spent. "
                    "Answer from what you have, and name what was not covered."
                )
        for resource in {kind, CALL}:
            self.spent[resource] += 1

    def found(self, anything_new: bool) -> None:
        self._barren = 0 if anything_new else self._barren + 1
