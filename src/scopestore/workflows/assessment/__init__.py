"""Running an analysis engine, and the profiles and seeds that its trees are judged by."""
