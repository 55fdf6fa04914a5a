"""Evaluation tools' own files -> runs. docs/tools.md gives the rules.

Every importer is loaded to detect a file, so one that is costly to load imports its reading late.
"""
