"""A load test for any Judge0 or Faber server, which checks every answer."""
