"""What `judgeport problem` is made of: a client of the routes for stored problems, for files on disk."""
