"""Problems in which a function is called."""
