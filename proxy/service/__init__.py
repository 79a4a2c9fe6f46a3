"""The running parts of a server, put together. The API reaches all else through these."""
