"""The server's end of the protocol: archives, a script's frames, and replies however the stream cuts them."""

import asyncio
import stat
from collections import defaultdict
from itertools import pairwise
from types import SimpleNamespace

from aiodocker.stream import Message
from hypothesis import given
from hypothesis import strategies as st

from contracts.plan import File
from proxy.sandbox.protocol import wire
from proxy.sandbox.protocol.link import Channel, Link
from proxy.sandbox.protocol.wire import Command, Reply

PATHS = st.lists(st.sampled_from(["a", "é", "a b"]), min_size=1, max_size=4).map(lambda names: "/".join(names) + ".txt")
FILES = st.lists(st.builds(File, PATHS, st.binary(), st.booleans()))
FULL = wire.MAX_COMMAND_BYTES
SIZES = st.integers(0, 9) | st.integers(FULL - 9, FULL + 9) | st.integers(0, 3 * FULL)
PLANS = st.integers(1, 3)
OUTPUTS = st.tuples(st.sampled_from([Reply.STDOUT, Reply.STDERR, Reply.DATA]), PLANS, st.integers(0, 2), st.binary())


def repacked(files):
    return wire.unpack(memoryview(b"".join(wire.pack(files))))


@given(FILES)
def test_what_is_packed_unpacks(files):
    entries = [entry for entry in repacked(files) if stat.S_ISREG(entry[1])]
    assert [File(path.decode(), content, bool(mode & 0o111)) for path, mode, content in entries] == files


@given(FILES)
def test_each_directory_is_packed_once_and_before_what_it_holds(files):
    made = [b""]
    for path, mode, _ in repacked(files):
        assert path.rpartition(b"/")[0] in made
        if stat.S_ISDIR(mode):
            assert path not in made
            made.append(path)


@given(PLANS, st.lists(SIZES, max_size=5), st.randoms(use_true_random=True))
def test_a_scripts_frames_fit_the_runner_and_carry_all_of_it(plan, sizes, random):
    script = [random.randbytes(size) for size in sizes]
    frames = list(wire.script_frames(plan, script))
    payloads = [frame[wire.HEADER.size :] for frame in frames]
    kinds = [Command.APPEND] * (len(frames) - 1) + [Command.SUBMIT]
    headers = [(kind, plan, 0, len(payload)) for kind, payload in zip(kinds, payloads, strict=True)]
    assert [wire.HEADER.unpack_from(frame) for frame in frames] == headers
    assert max(map(len, payloads)) <= FULL
    assert b"".join(payloads) == b"".join(script)


async def received(chunks):
    messages = (Message(1, chunk) for chunk in chunks)

    async def read_out():
        return next(messages, None)

    link = Link(SimpleNamespace(read_out=read_out))
    channels = {plan: Channel() for plan in (1, 2, 3)}
    link.channels.update(channels)
    await link.run()
    return {(plan, *key): each.replies.take(*key) for plan, each in channels.items() for key in list(each.replies)}


@given(st.lists(OUTPUTS), st.data())
def test_replies_are_the_same_wherever_the_stream_is_cut(outputs, data):
    owed = defaultdict(bytes)
    for kind, plan, tag, payload in outputs:
        owed[plan, kind, tag] += payload
    unfinished = wire.frame(Reply.STDOUT, 1, 0, b"lost")[: data.draw(st.integers(0, wire.HEADER.size + 3))]
    stream = b"".join(wire.frame(*output) for output in outputs) + unfinished
    some = data.draw(st.lists(st.integers(0, len(stream))))
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:  # leaves the session's loop in place
        for cuts in (sorted([0, *some, len(stream)]), range(len(stream) + 1)):
            assert runner.run(received(stream[start:end] for start, end in pairwise(cuts))) == owed
