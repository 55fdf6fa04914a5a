"""The review page. A route parses, makes one call and renders."""
