"""What every request goes through, whatever its dialect: who calls, how often, with how many bytes, and how slowly."""
