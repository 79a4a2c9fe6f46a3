"""A program and its language, out of the folders and zips that people keep it in."""
