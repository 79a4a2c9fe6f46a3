"""The grading dialect. It has Faber's key and Faber's shape of error."""
