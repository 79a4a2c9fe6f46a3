"""Judge0's submissions: the job that runs one, and the fields that show it."""
