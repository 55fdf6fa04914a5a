"""Refs, files, records and rows -> typed evidence, and receipts for where it came from."""
