"""`problem.yaml`: the form of the package, its kind of problem, its names and its constants."""

import re
from dataclasses import dataclass

from contracts.errors import InputError
from proxy.packages import settings
from proxy.packages.settings import Settings
from proxy.packages.tree import Entry
from proxy.packages.upload import Upload

LEGACY, VERSIONS = ("legacy", "legacy-icpc"), ("2025-09", "2023-07-draft", "2023-07", "2025-09-draft", "draft")
KEYS = (
    "problem_format_version type name uuid version author credits source source_url license rights_owner embargo_until "
    "keywords limits validation validator_flags grading scoring languages allow_file_writing constants"
).split()
WAYS = INTERACTIVE, MULTI_PASS = ("interactive", "multi-pass")
UNSUPPORTED = ("submit-answer",)
INTERACTION = ".interaction"
CONSTANT = re.compile(rb"\{\{(\w{1,100}(?:\.\w{1,100})?)\}\}")


@dataclass(frozen=True)
class Description:
    settings: Settings
    is_legacy: bool
    is_scoring: bool
    validation: frozenset[str]
    """With `interactive` and `multi-pass`, wherever the package says them."""
    constants: dict[bytes, bytes]

    @property
    def is_a_dialogue(self) -> bool:
        """The validator makes some of the submission's input."""
        return not self.validation.isdisjoint(WAYS)

    def filled(self, content: bytes, file: Entry, cost: int = 1) -> bytes:
        """With the constants put in."""
        if not self.constants:
            return content
        file.charge(cost * sum(len(self.constants.get(match[1], b"")) for match in CONSTANT.finditer(content)))
        return CONSTANT.sub(lambda match: self.constants.get(match[1], match[0]), content)

    def read(self, file: Entry, most_bytes: int, cost: int = 1) -> bytes:
        return self.filled(file.read(most_bytes, cost), file, cost)

    def yaml_of(self, file: Entry | None) -> Settings:
        return settings.yaml_of(file, self.read(file, settings.MAX_BYTES, settings.COST) if file else None)

    @property
    def title(self) -> str:
        if not isinstance(self.settings.values.get("name"), dict):
            return self.settings.text("name")
        names = self.settings.section("name")
        return names.text("en" if "en" in names else next(iter(names.values), ""))


def _constants(stated: Settings) -> dict[bytes, bytes]:
    constants: dict[str, str] = {}
    for name, value in stated.values.items():
        variants = (
            stated.section(name)
            if isinstance(value, dict)
            else Settings(stated.path, {"value": value}, f"constants.{name}.")
        )
        constants |= {f"{name}.{variant}": variants.text(variant) for variant in variants.values}
        constants[name] = variants.text("value")
    return {name.encode(): text.encode() for name, text in constants.items()}


def _kinds(stated: Settings, key: str, known: tuple[str, ...]) -> frozenset[str]:
    words = frozenset(word.lower() for word in stated.words(key))
    for word in sorted(words - set(known)):
        if word in UNSUPPORTED:
            raise InputError(f"{stated.where(key)} has `{word}`, and {word} problems are not supported")
        raise InputError(f"{stated.where(key)} has {word[:40]!r}, which is not one of: {', '.join(known)}")
    return words


def interactions(top: Entry) -> list[Entry]:
    folder = top.find("data/sample")
    return [file for file in folder.files().values() if file.suffix == INTERACTION] if folder else []


def _implied(upload: Upload) -> Settings:
    """Contests often publish their data without `problem.yaml`."""
    values = {}
    if (validators := upload.top.find("output_validators")) and validators.children():
        values["validation"] = "custom interactive" if interactions(upload.top) else "custom"
    groups = (settings.yaml_of(upload.top.find(f"{folder}/testdata.yaml")) for folder in ("data", "data/secret"))
    if any("range" in group for group in groups) or upload.top.find("submissions/partially_accepted"):
        values["type"] = "scoring"
    if values:
        said = " and ".join(f"`{key}: {value}`" for key, value in values.items())
        upload.warn(f"'problem.yaml' is missing, so the other files are taken to mean {said}")
    return Settings("problem.yaml", values)


def description_of(upload: Upload) -> Description:
    stated = settings.yaml_of(file) if (file := upload.top.find("problem.yaml")) else _implied(upload)
    version = stated.choice("problem_format_version", *LEGACY, *VERSIONS)
    kinds = _kinds(stated, "type", ("pass-fail", "scoring", *WAYS))
    if kinds >= {"pass-fail", "scoring"}:
        raise InputError(f"{stated.where('type')} is both pass-fail and scoring")
    validation = _kinds(stated, "validation", ("default", "custom", "score", *WAYS)) | kinds.intersection(WAYS)
    stated.warn_of_others(KEYS, upload)
    for key in ("grading", "scoring"):
        section = stated.section(key)
        section.warn_of_others(("objective", "show_test_data_groups"), upload)
        if "scoring" in kinds and section.choice("objective", "max", "min") == "min":
            raise InputError(
                f"{section.where('objective')} is `min`, and scores where less is better are not supported"
            )
        if "scoring" in kinds and (
            old := section.values.keys() & {"on_reject", "accept_score", "reject_score", "range"}
        ):
            raise InputError(f"{section.where(min(old))} is not supported there. Move it to data/testdata.yaml.")
    if upload.top.find("static_validator"):
        raise InputError("'static_validator' is in the package, and static validators are not supported")
    return Description(
        stated, version in LEGACY, "scoring" in kinds, validation, _constants(stated.section("constants"))
    )
