"""Runs the commands that a user names, and turns what they print into records."""
