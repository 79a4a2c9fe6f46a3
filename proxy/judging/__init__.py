"""Pure logic: source and language into plans, and results into verdicts."""
