"""The Kattis/ICPC format, in its legacy and 2025-09 forms, with what DOMjudge adds."""
