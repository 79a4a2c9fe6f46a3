import re

LIMITS = {"memory", "processes", "CPU time", "wall time", "output", "workspace size", "system calls", "network"}


def test_doctor_reports_the_engine_and_each_limit(judgeport):
    status, text = judgeport("doctor")
    assert (status, "FAIL" in text) == (0, False), text
    assert re.search(r"ok +Docker \d+.*ok +cgroup v[12]", text, re.DOTALL)
    assert set(re.findall(r"ok +The limit on (.+) holds", text)) >= LIMITS


def test_doctor_names_a_limit_that_does_not_hold_and_the_remedy(judgeport):
    status, text = judgeport("doctor", memory_limit_works=False)
    (failure,) = [line for line in text.splitlines() if line.startswith("FAIL")]
    assert status == 1
    assert re.search("limit on memory does not hold.*Enable the cgroup memory controller", failure)


def test_doctor_says_what_to_do_when_there_is_no_engine(judgeport, no_engine):
    status, text = judgeport("doctor", **no_engine)
    assert status == 1
    assert re.search("FAIL +No Docker engine answers.*Start Docker", text)
