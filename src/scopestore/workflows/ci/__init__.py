"""`ci`: the whole check of a pull request or a merge."""
