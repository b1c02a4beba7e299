"""Keeping a bank true: check, doctor, code drift, set-up and migration."""
