"""SANDBOX_MODE=container: a container for each task."""
