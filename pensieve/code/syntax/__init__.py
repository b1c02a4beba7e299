"""Definitions in source code, read with tree-sitter."""
