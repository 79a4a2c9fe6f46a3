"""Piston's API."""

from proxy.api.admission.url_keys import keyed

BASE = "/api/v2"


def path_of(name: str) -> str:
    """Piston's public gateway had `/piston` in its paths."""
    return keyed(f"{BASE}/{{gateway:(?:piston/+)?}}{name}")
