"""Pure functions from records to a comparison."""
