"""Two tasks that are joined by pipes, as a submission and its interactor are."""

import pytest

from tests.grading.client import stdio, verdicts

ASKS = 'echo "$(cat "$1")"; read -r reply || exit 43; [ "$reply" = "$(cat "$2")" ] || exit 43; '


async def talk(server, submission, interactor, **fields):
    """The same case in public, where the runner copies, and in private."""
    cases = [{"stdin": "ping", "expected": "pong", "public": public} for public in (True, False)]
    interactor = {"language": "bash", "source": interactor, "convention": "kattis"}
    return await stdio(server, submission, *cases, language="bash", interactor=interactor, preview=True, **fields)


async def test_a_public_case_has_the_transcript(server):
    reply = await talk(server, "read -r a </dev/stdin; echo pong >/dev/stdout; cat >&2", f"{ASKS} echo bye; exit 42")
    assert verdicts(reply) == ["accepted"] * 2
    public, private = reply["cases"]
    turns = [(turn["from"], turn["text"]) for turn in public["transcript"]]
    assert turns == [("interactor", "ping\n"), ("submission", "pong\n"), ("interactor", "bye\n")]
    assert "transcript" not in private
    assert private["stderr"] == "bye\n"


@pytest.mark.parametrize(
    ("submission", "interactor", "verdict"),
    [
        ("echo no; yes", f"{ASKS} exit 42", "wrong_answer"),
        ("echo no; exit 1", f"{ASKS} exit 42", "wrong_answer"),
        ("echo no; sleep 1000", f"{ASKS} exit 42", "wrong_answer"),
        ("exit 0", f"{ASKS} exit 42", "wrong_answer"),
        ("exit 1", f"{ASKS} exit 42", "runtime_error"),
        ("echo pong; cat; exit 1", f"{ASKS} exit 42", "runtime_error"),
        ("echo pong; cat; head -c 3000000 /dev/zero", f"{ASKS} exit 42", "accepted"),
        ("echo pong", f"{ASKS} cat; head -c 3000000 /dev/zero || exit 1; exit 42", "accepted"),
        ("head -c 3000000 /dev/zero", "sleep 0.2; [ $(wc -c) = 3000000 ] && exit 42", "accepted"),
        ("echo pong; sleep 1000", f"{ASKS} kill -SEGV $$", "judge_error"),
    ],
)
async def test_the_verdict_follows_from_who_ended_first_and_how(server, submission, interactor, verdict):
    assert verdicts(await talk(server, submission, interactor)) == [verdict] * 2


async def test_the_submission_has_no_way_to_the_interactor(server):
    looks = "read -r a; cat /proc/[0-9]*/cmdline | tr '\\0' ' ' >&2; ls -A . /tmp /run/joint >&2; echo pong"
    reply = await talk(server, looks, f"touch /tmp/secret; {ASKS} exit 42")
    assert verdicts(reply) == ["accepted"] * 2
    for case in reply["cases"]:
        assert "script.sh" in case["stderr"]
        assert not any(word in case["stderr"] for word in ("secret", "answer.txt", "feedback", "\n1\n"))


async def test_an_interactor_that_starts_processes_before_it_rejects_is_still_first(server):
    interactor = "read -r reply; for n in {1..20}; do : $(cat /dev/null); done; exit 43"
    assert verdicts(await talk(server, "echo no; exit 1", interactor)) == ["wrong_answer"] * 2
