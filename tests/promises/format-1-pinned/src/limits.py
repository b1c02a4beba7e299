"""Limits of the upload service."""

MAX_PARTS = 40


def timeout():
    return 25
