"""Frozen records for the hook's path. Importing `dataclasses` alone would be a sixth of a hook's time."""

from typing import Any, Self, dataclass_transform


@dataclass_transform(frozen_default=True)
class Record:
    """Fields are the class's annotations, and a class attribute is a field's default."""

    def __init__(self, *values: Any, **named: Any) -> None:
        kind = type(self)
        given = dict(zip(kind.__annotations__, values, strict=False), **named)
        if (
            len(values) > len(kind.__annotations__)
            or not given.keys() <= kind.__annotations__.keys()
        ):
            raise TypeError(f"{kind.__name__} has the fields {', '.join(kind.__annotations__)}")
        vars(self).update(
            {
                name: given[name] if name in given else getattr(kind, name)
                for name in kind.__annotations__
            }
        )

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is frozen")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"

    def _replace(self, **changes: Any) -> Self:
        return type(self)(**vars(self) | changes)
