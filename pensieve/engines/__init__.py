"""What writes text: the extractive engine and the LLMs, with the citation check and a ledger."""
