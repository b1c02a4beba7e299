import pytest

from pensieve.text.citations import shorten


@pytest.mark.parametrize(
    ("written", "short"),
    [
        ("`src/a.py::f` calls `src/a.py::G.h`.", "`src/a.py::f` calls `a.py::G.h`."),
        ("`a.py::f`, `b.py::g`, `a.py::h`", "`a.py::f`, `b.py::g`, `a::h`"),
        ("(src/a.py::f) and (src/a.py::g)", "(src/a.py::f) and (a.py::g)"),
        ("`x/a.c::f` `x/a.h::T` `x/a.h::U`", "`x/a.c::f` `x/a.h::T` `a.h::U`"),
        ("`p/x/a.go::f` `p/y/a.go::f` `p/x/a.go::g`", "`p/x/a.go::f` `p/y/a.go::f` `x/a.go::g`"),
        ("`ci/Makefile::A`, `ci/Makefile::B`", "`ci/Makefile::A`, `Makefile::B`"),
    ],
)
def test_a_path_is_given_once(written, short):
    assert shorten([written]) == [short]


@pytest.mark.parametrize(
    "text",
    [
        "`t/a.py::one` fails. Run `pytest t/a.py::one`.",
        "`t/a.py::one` fails.\n\n```sh\npytest t/a.py::one\n```",
        "`std::vector` and `std::map` listen on [::1] and fe80::1.",
    ],
)
def test_commands_and_other_names_stay_whole(text):
    assert shorten([text]) == [text]


def test_texts_are_read_in_order():
    assert shorten(["`lib/a.rb::f`", "`lib/a.rb::g`"]) == ["`lib/a.rb::f`", "`a.rb::g`"]
