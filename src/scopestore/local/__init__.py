"""The user's machine: files, their formats, and who is at the keyboard."""
