"""Maintaining a bank: checks, diagnosis, status, forgetting and set-up."""
