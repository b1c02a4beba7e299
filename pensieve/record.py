"""`Record`, the base class for data: frozen, compared by value, and strict about its fields.

Neither of the standard kinds will do. A named tuple takes 0.2 ms to define and a dataclass several
times that, and a hook defines dozens. And the API's results must not be tuples.
"""

from functools import cache
from typing import Any, ClassVar, Self, dataclass_transform


class _FromTwin:
    """A descriptor that lets `dataclasses.asdict` and the like take a record. It imports lazily."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, kind: type) -> Any:
        return getattr(_dataclass_twin(kind), self._name)


@cache
def _dataclass_twin(kind: type["Record"]) -> type:
    from dataclasses import make_dataclass

    return make_dataclass(kind.__name__, kind._fields, frozen=True)


@dataclass_transform(frozen_default=True)
class Record:
    """Fields are the class's annotations, and a class attribute is a field's default.

    `vars(record)` has the fields in their order. As on a named tuple, the underscore of `_fields`,
    `_defaults` and `_replace` only keeps them apart from the fields.
    """

    _fields: ClassVar[tuple[str, ...]] = ()
    _defaults: ClassVar[dict[str, Any]] = {}
    _blank: ClassVar[dict[str, Any]] = {}  # Every field in order, with its default if it has one.
    __dataclass_fields__ = _FromTwin()
    __dataclass_params__ = _FromTwin()

    def __init_subclass__(cls) -> None:
        cls._fields += tuple(cls.__annotations__)
        cls._defaults = {name: getattr(cls, name) for name in cls._fields if hasattr(cls, name)}
        cls._blank = dict.fromkeys(cls._fields) | cls._defaults
        cls.__match_args__ = cls._fields  # type: ignore[attr-defined, misc]
        for name, default in cls._defaults.items():
            if default.__hash__ is None:
                raise TypeError(f"Every {cls.__name__} would share the mutable default of {name}.")

    def __init__(self, /, *values: Any, **named: Any) -> None:
        fields, given = self._fields, len(values)
        state = self.__dict__
        if given == len(fields) and not named:  # A search makes hundreds in this way.
            state.update(zip(fields, values, strict=True))
            return
        required = len(fields) - len(self._defaults)
        state.update(self._blank)
        state.update(zip(fields, values, strict=False))
        if named:
            state.update(named)
            is_whole = all(map(named.__contains__, fields[given:required]))
            is_doubled = given and not named.keys().isdisjoint(fields[:given])
            if is_doubled or not is_whole or len(state) > len(fields):
                raise self._misfit(given, named)
        elif not required <= given <= len(fields):
            raise self._misfit(given, named)

    def _replace(self, /, **changes: Any) -> Self:
        copy = object.__new__(type(self))
        state = copy.__dict__
        state.update(self.__dict__)
        state.update(changes)
        if len(state) > len(self._fields):
            raise self._misfit(0, changes)
        return copy

    def _misfit(self, given: int, named: dict[str, Any]) -> TypeError:
        got = [*self._fields[:given], *["one more"] * (given - len(self._fields)), *named]
        fields = ", ".join(self._fields)
        return TypeError(f"{type(self).__name__} has the fields {fields}; got {', '.join(got)}.")

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is frozen.")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"{type(self).__name__} is frozen.")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.__dict__ == self.__dict__

    def __hash__(self) -> int:
        return hash(tuple(self.__dict__.values()))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({fields})"


def values_of(record: Record) -> tuple[Any, ...]:
    """Return a record's values in field order, for use as a table row or a vector."""
    return tuple(vars(record).values())
