"""One cited answer from many notes: the evidence, and the tools of an LLM."""
