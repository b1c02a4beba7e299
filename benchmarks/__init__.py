"""Measurements of speed, memory and answer quality. docs/benchmarks.md gives the method and the figures."""
