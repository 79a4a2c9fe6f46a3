"""Code that runs beside a submission inside the sandbox, a folder a language."""
