"""What a submission and an interactor said to each other."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from contracts.grading import Turn
from contracts.plan import KIB, Piece

MOST_BYTES = 64 * KIB
TURN_BYTES = 32
"""What a turn takes in a report beside its text."""


def of_pieces(submission: Iterable[Piece], interactor: Iterable[Piece]) -> list[Turn]:
    said = [(piece.at_us, False, piece.data) for piece in submission]
    said += ((piece.at_us, True, piece.data) for piece in interactor)
    turns = groupby(sorted(said, key=lambda each: each[0]), lambda each: each[1])
    return [
        Turn("interactor" if side else "submission", b"".join(each[2] for each in some).decode(errors="replace"))
        for side, some in turns
    ]


def of_one_pass(stdin: bytes, stdout: bytes) -> list[Turn]:
    """Of a multi-pass problem with no interactor."""
    return [Turn("interactor", stdin.decode(errors="replace")), Turn("submission", stdout.decode(errors="replace"))]


def start_of(turns: Sequence[Turn], most: int) -> list[Turn]:
    kept = []
    for turn in turns:
        if (most := most - TURN_BYTES) <= 0:
            break
        kept.append(Turn(turn.sender, turn.text[:most]))
        most -= len(turn.text)
    return kept
