"""What Whyso keeps in Redis, and the atomic step by which it is written."""
