"""Measurements of speed, memory and answer quality. docs/benchmarks.md gives the method and the figures."""

import os

os.environ["PENSIEVE_NO_LAYERS"] = "1"  # The user's own banks would change every figure.
