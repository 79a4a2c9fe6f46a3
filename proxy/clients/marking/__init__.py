"""What `judgeport grade` is made of: from a class's files to its marks."""
