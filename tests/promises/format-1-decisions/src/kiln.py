"""Firing a kiln."""

PEAK = 1220
if __debug__:
    SOAK = 5
else:
    SOAK = 20


def target(cone):
    return PEAK - 15 * cone


def cooling_rate():
    return 60
