"""Problems whose tests are assertions."""
