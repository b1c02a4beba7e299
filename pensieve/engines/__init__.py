"""What writes text: the extractive summariser and Claude, with citation checks and a ledger."""
