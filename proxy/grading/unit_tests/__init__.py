"""Problems that are graded by their author's unit tests."""
