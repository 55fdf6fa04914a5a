"""Choosing among candidates by a gate's rules. docs/gates.md gives the method."""
