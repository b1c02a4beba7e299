"""File formats: markdown, reST, MDX, frontmatter and site syntax, read into notes."""
