"""Grading: one way to compile, run cases and reach a verdict, and the four kinds of problem that use it."""
