"""What `judgeport run` is made of: a client of Judge0's API and of live runs, for files on disk."""
