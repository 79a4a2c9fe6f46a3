"""SandboxFusion's API."""
