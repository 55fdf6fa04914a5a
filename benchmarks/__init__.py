"""Measurements of verdict quality, speed and memory. `make bench` runs them."""
