"""The routes of stored problems. They have Faber's key and Faber's shape of error."""
