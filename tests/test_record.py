import copy
import dataclasses
import pickle
import pprint

import pytest

from pensieve.record import Record, values_of


class Point(Record):
    x: int
    y: int
    label: str = ""


class Place(Point):
    names: tuple[str, ...] = ()


class Line(Record):
    ends: list[Point]


def test_fields_keep_their_order_however_they_are_given():
    assert list(vars(Point(label="a", y=2, x=1)).items()) == [("x", 1), ("y", 2), ("label", "a")]
    assert values_of(Place(1, y=2)) == (1, 2, "", ())
    assert repr(Point(1, 2)) == "Point(x=1, y=2, label='')"


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ((1, 2), {"lable": "misspelt"}),
        ((1,), {}),
        ((1,), {"label": "y is missing"}),
        ((1, 2, "a", "one too many"), {}),
        ((1, 2), {"x": 3}),
    ],
)
def test_a_call_that_does_not_fit_is_refused(values, named):
    with pytest.raises(TypeError, match="Point has the fields x, y, label; got x"):
        Point(*values, **named)


def test_a_change_makes_a_copy_and_refuses_an_unknown_field():
    point = Point(1, 2)
    assert point._replace(y=3) == Point(1, 3)
    assert point == Point(1, 2)
    with pytest.raises(TypeError, match="got z"):
        point._replace(z=3)


def test_it_is_frozen():
    with pytest.raises(AttributeError):
        Point(1, 2).x = 3
    with pytest.raises(AttributeError):
        del Point(1, 2).x


def test_it_equals_only_its_own_kind():
    assert len({Point(1, 2), Point(y=2, x=1), Point(2, 1)}) == 2
    assert Point(1, 2) != (1, 2, "")
    assert Point(1, 2) != Place(1, 2)


def test_a_default_that_could_change_is_refused():
    with pytest.raises(TypeError, match="mutable default of items"):
        type("Bag", (Record,), {"__annotations__": {"items": list}, "items": []})


def test_the_standard_library_takes_it_for_a_dataclass():
    line = Line([Point(1, 2)])
    assert dataclasses.asdict(line) == {"ends": [{"x": 1, "y": 2, "label": ""}]}
    assert dataclasses.replace(Point(1, 2), x=5) == Point(5, 2)
    assert pprint.pformat(line, width=10) == repr(line)
    assert pickle.loads(pickle.dumps(line)) == line
    assert copy.deepcopy(line) == line
