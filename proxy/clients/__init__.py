"""Clients of a server, behind the commands of the same names."""
