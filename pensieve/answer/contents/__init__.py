"""The contents, a list of titles from which a reader chooses, and reading the notes chosen."""
