"""Problems that a resolver grades."""
