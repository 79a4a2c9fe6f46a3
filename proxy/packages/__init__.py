"""Contest problem packages, read from a zip into the problem model. docs/packages.md describes them."""
