"""Pure functions on text: search terms, sentences, dates and escaping."""
