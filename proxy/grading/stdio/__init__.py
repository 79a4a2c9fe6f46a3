"""Problems on stdin and stdout."""
