"""SANDBOX_MODE=warm: one container for each image, with a fresh sandbox in it for each plan."""
