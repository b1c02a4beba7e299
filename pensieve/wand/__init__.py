"""`ask`: routes (System 1), budgeted exploration (System 2), the briefing and learning."""
