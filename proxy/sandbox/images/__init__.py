"""Building the languages' images, and knowing which are installed."""
