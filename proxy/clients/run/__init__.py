"""What `judgeport run` is made of: a client of Judge0's API, for files on disk."""
