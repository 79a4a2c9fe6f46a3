"""Linux's numbers for the signals that end tasks. The server itself may run elsewhere."""

SIGABRT, SIGFPE, SIGKILL, SIGSEGV, SIGXFSZ, SIGSYS = 6, 8, 9, 11, 25, 31
