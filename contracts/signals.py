"""Linux's numbers for the signals that end tasks. The server itself may run elsewhere."""

SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGKILL, SIGSEGV, SIGXFSZ, SIGSYS = 4, 5, 6, 7, 8, 9, 11, 25, 31

_IN_ORDER = """HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN
    TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS"""
NAMES = {number: f"SIG{name}" for number, name in enumerate(_IN_ORDER.split(), 1)}
NUMBERS = {name: number for number, name in NAMES.items()} | {"SIGIOT": 6, "SIGCLD": 17, "SIGPOLL": 29, "SIGUNUSED": 31}
