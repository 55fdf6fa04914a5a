"""Turn records into reports: text, Markdown, HTML, JSON and JUnit XML."""
