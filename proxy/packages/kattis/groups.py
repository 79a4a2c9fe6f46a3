"""The groups of a scoring problem in the 2025-09 form."""

from typing import Literal

from contracts.errors import InputError
from contracts.grading import Group
from proxy.packages.kattis.folders import SCORING_KEYS, Folder
from proxy.packages.pass_fail import SAMPLE, SECRET
from proxy.packages.settings import Settings
from proxy.packages.upload import Upload

SCORES: dict[str, Literal["all", "sum", "min"]] = {"pass-fail": "all", "sum": "sum", "min": "min"}
DRAFT_KEYS = {
    "score": "max_score",
    "aggregation": "score_aggregation",
    "require_pass": "require_pass",
    "require-pass": "require_pass",
}


def _settings(folder: Folder) -> Settings:
    """Drafts had these keys under `scoring`. Their `score` was at first each case's and later the group's, which
    is the same only where the cases are not summed."""
    own = folder.chain[0]
    draft = own.section("scoring")
    if unknown := draft.values.keys() - DRAFT_KEYS.keys():
        raise InputError(f"{draft.where(min(unknown))} is not supported")
    has_cases = not all(isinstance(item, Folder) for item in folder.items)
    if "score" in draft and has_cases and draft.text("aggregation", "sum" if folder.name == SECRET else "") == "sum":
        raise InputError(f"{draft.where('score')} may be each case's or the group's. Give `max_score` in its place.")
    values = {DRAFT_KEYS[key]: value for key, value in draft.values.items()} | own.values
    return Settings(own.path or f"data/{folder.name}/test_group.yaml", values)


def _most(own: Settings, default: str) -> float | None:
    return None if own.text("max_score", default).lower() == "unbounded" else own.number("max_score", 100)


def _group(
    folder: Folder, own: Settings, score: Literal["all", "sum", "min"], most: float | None, needs: list[str]
) -> Group:
    if most is None:
        raise InputError(
            f"{own.where('max_score')} is missing or unbounded, and scores with no maximum are not supported"
        )
    tests = list(folder.tests())
    for test in tests:
        test.join(folder.name, "never" if score == "all" else "may", most / len(tests) if score == "sum" else most)
    return Group(folder.name, most, score, needs)


def _needs(own: Settings, earlier: list[str]) -> list[str]:
    needs = [name.strip("/") for name in own.words("require_pass")]
    if unknown := [name for name in needs if name not in (SAMPLE, *earlier)]:
        raise InputError(f"{own.where('require_pass')} has {unknown[0][:200]!r}, which is not an earlier group")
    return [name for name in needs if name in earlier]


def _subgroups(secret: Folder) -> list[Folder]:
    groups = [item for item in secret.items if isinstance(item, Folder) and item.chain[0].path]
    if groups and len(groups) < len(secret.items):
        raise InputError("'data/secret' has groups, and also cases that are in no folder with a test_group.yaml")
    for folder in secret.folders():
        if folder.name.count("/") > 1 and (keys := [key for key in SCORING_KEYS if key in folder.chain[0]]):
            raise InputError(f"{folder.chain[0].where(keys[0])} makes a group within a group, which is not supported")
    return groups


def groups_of(data: Folder, upload: Upload) -> list[Group]:
    *samples, secret = (item for item in data.items if isinstance(item, Folder))
    groups = [Group(SAMPLE, 0, "sum") for _ in samples]
    for test in (test for sample in samples for test in sample.tests()):
        test.join(SAMPLE, "ignored")
    own, folders = _settings(secret), _subgroups(secret)
    score = SCORES[own.choice("score_aggregation", "sum", "min", "pass-fail")]
    most, needs = _most(own, "100"), _needs(own, [group.name for group in groups])
    if not folders or score == "all":
        return [*groups, _group(secret, own, score, most, needs)]

    for folder in folders:
        inner = _settings(folder)
        all_needs = list(dict.fromkeys(needs + _needs(inner, [group.name for group in groups])))
        inner_score = SCORES[inner.choice("score_aggregation", *SCORES)]
        groups.append(_group(folder, inner, inner_score, _most(inner, "unbounded"), all_needs))
    scored = groups[len(samples) :]
    if score == "min" and len(scored) > 1:
        if any(group.score != "all" for group in scored):
            raise InputError(
                f"{own.where('score_aggregation')} is `min`, which is supported over pass-fail groups alone"
            )
        needs = sorted({name for group in scored for name in group.needs} & {SAMPLE})
        scored = [_group(secret, own, "all", min(group.points for group in scored), needs)]
    total = sum(group.points for group in scored)
    if most is not None and total > most + 1e-6:
        raise InputError(f"The groups are worth {total:g} points, and {own.where('max_score')} allows {most:g}")
    if most is not None and total < most - 1e-6:
        upload.warn(
            f"Full marks are the {total:g} points of the groups, though {own.where('max_score')} allows {most:g}"
        )
    return [*groups[: len(samples)], *scored]
