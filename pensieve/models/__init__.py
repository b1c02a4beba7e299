"""Mental models: definitions, staleness, refresh, operations and the watcher."""
