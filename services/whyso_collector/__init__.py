"""The collector: authenticates and validates events, and appends them to the log."""
