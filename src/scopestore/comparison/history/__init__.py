"""What the earlier runs of a baseline show: track records, slides and flaky cases."""
