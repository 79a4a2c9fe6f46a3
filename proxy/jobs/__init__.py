"""What every dialect's work shares: the scheduler, the retry, the stored queue and its callbacks."""
