"""What the reports of a comparison say, and their layouts as text, Markdown, JSON and JUnit XML."""
