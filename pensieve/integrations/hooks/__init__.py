"""`pensieve hook`. Each agent has an adapter: a module that turns its events into an `Event`."""
