"""Plans, their reports, and the command line."""
