"""The `pensieve` command."""

import gc
import os
import sys

_QUERIES = ("ask", "recall")  # With embeddings, they embed one short text.


def main() -> None:
    # Most runs last a tenth of a second and make little garbage, so it is seldom looked for.
    gc.set_threshold(50_000)
    arguments = sys.argv[1:]
    command, options = _glance(arguments)
    # The hook runs on every prompt and must never exit 2, so it goes nowhere near the parser.
    if command == "hook" and not {"-h", "--help"} & set(arguments):
        from pensieve.integrations.hooks import hook

        hook.main(options.get("--dir"), options.get("--agent"))
    if command in _QUERIES:
        # Or numpy would start a thread a core, which spin while the model loads.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from pensieve.cli.main import run

    code = run(arguments)
    gc.freeze()  # Or the interpreter would search all that is left for garbage as it ends.
    sys.exit(code)


def _glance(arguments: list[str]) -> tuple[str | None, dict[str, str]]:
    """Return the command's name and the hook's two options, without loading the parser."""
    command, options = None, {}
    words = iter(arguments)
    for word in words:
        flag, equals, attached = word.partition("=")
        if flag in ("--dir", "--agent"):
            options[flag] = attached if equals else next(words, "")
        elif command is None and not word.startswith("-"):
            command = word
    return command, options


if __name__ == "__main__":
    main()
