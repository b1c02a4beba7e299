"""For syntax that can be spelled in several ways, functions that pick the spelling to hash."""
