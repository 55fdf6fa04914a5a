"""Runs that a host made and scored, in the host's own records."""
