"""Moving a name, the decisions behind a move, and the history of both."""
