"""What a container keeps of stored data, and what it has to be sent again."""

import itertools
from contextlib import ExitStack

from contracts.plan import MIB, Stored
from proxy.sandbox.data import ENTRY_BYTES, DataCache


class Container:
    """Each letter is data of one MiB, or of as many as `sizes` says."""

    def __init__(self, room, **sizes):
        self.files, self._sizes = {}, sizes
        self.cache = DataCache(room * MIB, itertools.count(1), self.files.pop)

    async def use(self, letters, until=None):
        """Returns those that had to be sent."""
        sent = []
        for letter in letters:

            async def send(number, letter=letter):
                self.files[number] = letter
                sent.append(letter)

            with ExitStack() as run:
                stored = Stored(letter, self._sizes.get(letter, 1) * MIB - ENTRY_BYTES)
                assert self.files[await self.cache.use(stored, send, until or run)] == letter
        return "".join(sent)

    @property
    def held(self):
        assert self.cache.held_bytes == sum(self._sizes.get(letter, 1) for letter in self.files.values()) * MIB
        return "".join(sorted(self.files.values()))


async def test_a_new_problem_takes_the_place_of_what_was_used_longest_ago():
    container = Container(4)
    assert [await container.use(letters) for letters in ("abcd", "a", "xyz", "xyz")] == ["abcd", "", "xyz", ""]
    assert container.held == "axyz"


async def test_a_problem_that_is_larger_than_the_bound_is_sent_only_its_excess_again():
    container = Container(4)
    assert [await container.use("abcdef") for _ in range(4)] == ["abcdef", "ab", "ab", "ab"]


async def test_a_checkers_use_of_an_input_evicts_none_of_the_later_cases():
    container = Container(4)
    assert [await container.use("aabbccddeeff") for _ in range(3)] == ["abcdef", "aabb", "aabb"]


async def test_a_problem_that_comes_back_to_stay_gets_its_place_again():
    container = Container(2)
    await container.use("abxy")
    assert [await container.use("ab") for _ in range(4)] == ["ab", "ab", "ab", ""]


async def test_stale_data_makes_way_at_once(monkeypatch):
    container = Container(2)
    await container.use("abxy")
    monkeypatch.setattr("proxy.sandbox.data.STALE_SECONDS", 0)
    assert [await container.use("ab") for _ in range(2)] == ["ab", ""]


async def test_data_in_use_is_not_evicted_and_what_found_no_room_goes_with_its_last_user():
    container = Container(2)
    with ExitStack() as plan:
        assert await container.use("abc", plan) == "abc"
        assert await container.use("cd") == "d"
        assert container.held == "abc"
    assert container.held == "ab"


async def test_data_that_is_larger_than_the_bound_evicts_nothing():
    container = Container(2, z=3)
    assert await container.use("abzzab") == "abzz"
    assert container.held == "ab"


async def test_a_bound_of_zero_keeps_nothing():
    container = Container(0)
    assert (await container.use("aa"), container.held) == ("aa", "")
