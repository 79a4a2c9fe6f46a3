"""Comparing what a program answered with what was expected."""
