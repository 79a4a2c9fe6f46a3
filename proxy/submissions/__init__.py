"""Judge0 submissions after they are accepted: the queue, the judging and the callbacks."""
