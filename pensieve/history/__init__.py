"""What the facts state, and which of that is past. It only reads, so `deps/` can ask it."""
