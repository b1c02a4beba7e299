"""What the hooks offer unasked: on a prompt, before an edit and after a failure."""
