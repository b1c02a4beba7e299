"""`ask`: routes and models (System 1), exploration (System 2), the briefing and learning."""
