"""Runs at every start of Python, and so imports nothing that is not built in."""

import _signal
import sys


def time_is_up(number, frame):
    """The runner sends this at a time limit, just before it kills the task."""
    try:
        sys.stdout.flush()
        sys.__stdout__.flush()
    finally:
        _signal.signal(number, _signal.SIG_DFL)
        _signal.raise_signal(number)


def report(kind, error, trace):
    """Leaves out the frames of PyPy's starter, and most of a runaway recursion's, which take seconds."""
    while trace and trace.tb_frame.f_code.co_filename == "/opt/judgeport/run_script.py":
        trace = trace.tb_next
    traces = [trace]
    while traces[-1]:
        traces.append(traces[-1].tb_next)
    if len(traces) > 2000:
        traces[2].tb_next = traces[-7]
    sys.__excepthook__(kind, error.with_traceback(trace), trace)


_signal.signal(_signal.SIGXCPU, time_is_up)
sys.excepthook = report
if sys.flags.int_max_str_digits in (-1, 4300):
    sys.set_int_max_str_digits(0)
if sys._xoptions.pop("short_name", False):
    __import__("_short_name")
