"""Faber's dialect."""

BASE = "/api/v1"
