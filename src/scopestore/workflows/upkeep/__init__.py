"""Removing from a store what it should not keep."""
