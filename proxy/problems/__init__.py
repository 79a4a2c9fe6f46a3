"""Stored problems: taking one in, grading a submission on it, verifying it, and its marks."""
