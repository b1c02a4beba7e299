"""The folder on disk: finding it, reading notes, scope, config and safe writes."""

import os

NAME = ".pensieve"
NO_LAYERS = "PENSIEVE_NO_LAYERS"


def layers_are_off() -> bool:
    return os.environ.get(NO_LAYERS, "").strip().lower() not in ("", "0", "false", "no")
