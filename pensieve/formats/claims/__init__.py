"""Claims with citations: their stored form, and the check that each must pass."""
