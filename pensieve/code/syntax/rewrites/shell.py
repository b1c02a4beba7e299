"""What the shell's grammar needs in order to read valid scripts."""

import re

_COMPOUND_END = rb"(?:^|[;&])[ \t]*+(?:esac|fi|done|\})|[ \t]\]\]"
_KEYWORD = rb"[ \t]*+(?:esac|fi|done|then|do|else|elif|\})(?![^\s;&|)])"


def prepare(source: bytes) -> tuple[bytes, bytes]:
    """Return the source, and the same with the `;` that only the grammar needs in `esac done`."""
    parsed, count = source, 1
    while count:
        parsed, count = re.subn(
            rb"(?m)(%b)[ \t](?=%b)" % (_COMPOUND_END, _KEYWORD), rb"\1;", parsed
        )
    return source, parsed
