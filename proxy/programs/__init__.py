"""Pure logic that every dialect shares: sources into plans, and results into verdicts."""
