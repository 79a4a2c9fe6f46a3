"""Piston's API."""

BASE = "/api/v2"
