"""`push`, `pull` and `export`: copying what the other side lacks."""
