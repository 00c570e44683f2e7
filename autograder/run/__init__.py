"""Code in, Outcomes out. Nothing here knows what the right answer is. See docs/architecture.md."""
