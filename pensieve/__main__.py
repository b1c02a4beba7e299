"""The `pensieve` command."""

import gc
import os
import sys

_QUERIES = ("ask", "recall")  # With embeddings, they embed one short text.


def main() -> None:
    # Most runs last a tenth of a second and make little garbage, so it is seldom looked for.
    gc.set_threshold(50_000)
    arguments = sys.argv[1:]
    command, named_bank = _glance(arguments)
    # The hook runs on every prompt and must never exit 2, so it goes nowhere near the parser.
    if command == "hook" and not {"-h", "--help"} & set(arguments):
        from pensieve.integrations.hooks import hook

        hook.main(named_bank, arguments)
    if command in _QUERIES:
        # Or numpy would start a thread a core, which spin while the model loads.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from pensieve.cli.main import run

    code = run(arguments)
    gc.freeze()  # Or the interpreter would search all that is left for garbage as it ends.
    sys.exit(code)


def _glance(arguments: list[str]) -> tuple[str | None, str | None]:
    """The command's name and the value of `--dir`, told without the parser."""
    command = named_bank = None
    words = iter(arguments)
    for word in words:
        if word == "--dir":
            named_bank = next(words, named_bank)
        elif word.startswith("--dir="):
            named_bank = word.removeprefix("--dir=")
        elif command is None and not word.startswith("-"):
            command = word
    return command, named_bank


if __name__ == "__main__":
    main()
