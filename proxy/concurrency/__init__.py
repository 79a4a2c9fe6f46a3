"""Work in child processes, in threads, and side by side."""
