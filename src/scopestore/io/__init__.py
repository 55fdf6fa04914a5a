"""Files, and the text formats that they hold."""
