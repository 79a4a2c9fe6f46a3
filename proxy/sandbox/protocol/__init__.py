"""What the server and the runner say to each other."""
