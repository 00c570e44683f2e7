"""Open what the teacher deposits, and tell whose each file is and which assignment it answers."""
