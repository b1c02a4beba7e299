"""The `pensieve` command."""

import gc
import sys


def main() -> None:
    # Most runs last a tenth of a second and make little garbage, so looking for it as often as usual is wasted time.
    gc.set_threshold(50_000)
    arguments = sys.argv[1:]
    words = [
        word
        for at, word in enumerate(arguments)
        if word[:1] != "-" and arguments[at - 1 : at] != ["--dir"]
    ]
    # The hook runs on every prompt and must never exit 2, so it goes nowhere near the parser.
    if words[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        from pensieve.integrations.claude import hook

        hook.main(arguments)
    from pensieve.cli.main import run

    sys.exit(run(arguments))


if __name__ == "__main__":
    main()
