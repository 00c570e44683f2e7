"""Run a copy in a sandbox, gather the evidence, and make each question's mark."""
