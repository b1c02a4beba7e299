"""Dated statements: retaining them, folding them into observations, and forgetting."""
