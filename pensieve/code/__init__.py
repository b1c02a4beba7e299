"""The project's code as notes cite it: definitions, pins, drift and git history."""
