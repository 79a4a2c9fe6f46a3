import pytest
from hypothesis import given
from hypothesis import strategies as st

from contracts.plan import Outcome, TaskResult
from proxy.engine.budget import fit

DATA = st.binary(max_size=10)


@given(stdout=DATA, stderr=DATA, files=st.dictionaries(st.text(max_size=2), DATA, max_size=3), room=st.integers(0, 60))
def test_a_result_fits_and_says_what_it_lost(stdout, stderr, files, room):
    result = fit(TaskResult(outcome=Outcome.EXITED, stdout=stdout, stderr=stderr, files=files), room)
    assert result.size_bytes <= room
    assert result.stdout + result.stderr == (stdout + stderr)[:room]
    assert (result.stdout_truncated, result.stderr_truncated) == (result.stdout != stdout, result.stderr != stderr)
    assert result.files.items() <= files.items()
    assert result.file_errors.keys() == files.keys() - result.files.keys()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (Outcome.EXITED, Outcome.OUTPUT_LIMIT),
        (Outcome.OUT_OF_MEMORY, Outcome.OUTPUT_LIMIT),
        (Outcome.TIMED_OUT, Outcome.TIMED_OUT),
    ],
)
def test_cut_output_takes_its_place_in_the_order_of_outcomes(before, after):
    assert fit(TaskResult(outcome=before, stderr=b"ab"), 1).outcome is after
