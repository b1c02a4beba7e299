"""Keys in TOML, JSON and YAML files."""
