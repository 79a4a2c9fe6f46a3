"""The languages that a server knows, and which of them it can run now."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from contracts.errors import InputError
from contracts.languages import Language
from proxy.sandbox.images.inventory import Images

NOT_SERVED = {47: "FreeBASIC (id 47) is not served: neither Debian nor conda-forge has it"}


class Names:
    """What people call languages. A key wins over an alias or an id, and otherwise a later file over an earlier."""

    def __init__(self, languages: Mapping[str, Language]) -> None:
        self.by_key = languages
        others = {str(name).lower(): each for each in languages.values() for name in (*each.aliases, *each.ids)}
        self._by_name = {**others, **languages}

    def named(self, name: str | int) -> Language | None:
        """By its key, an alias or Judge0's id, in any letter case."""
        return self._by_name.get(str(name).strip().lower())

    def asked_for(self, name: str | int, field: str = "language") -> Language:
        if not (language := self.named(name)) or language.kind == "project":
            names = ", ".join(sorted(key for key, each in self.by_key.items() if each.kind != "project"))
            raise InputError(f"`{field}`: {str(name).strip().lower()[:40]!r} is not a Judge0 id or one of: {names}")
        return language

    def with_extension(self, extension: str) -> list[Language]:
        def extensions(language: Language) -> set[str]:
            own = PurePath(language.source_file or "").suffix
            return {each.lower().removeprefix(".") for each in (own, *language.extensions) if each}

        return [each for each in self.by_key.values() if extension.lower().removeprefix(".") in extensions(each)]


class Catalogue(Names):
    def __init__(self, languages: Mapping[str, Language], images: Images) -> None:
        super().__init__(languages)
        self.elsewhere: Mapping[str, Mapping[str, str]] = {}
        """The images that other machines' workers have, with their tools' versions."""
        self._images = images
        self._by_id = {
            False: {number: language for language in languages.values() for number in language.ids},
            True: {number: language for language in languages.values() for number in language.extra_ids},
        }

    def by_id(self, extra: bool) -> Mapping[int, Language]:
        """Judge0 Extra CE numbers its languages afresh."""
        return self._by_id[extra]

    def versions_here(self) -> dict[str, dict[str, str]]:
        """Of each installed image that a language uses."""
        used = {language.image for language in self.by_key.values()}
        return {name: image.versions for name, image in self._images.installed.items() if name in used}

    def is_installed(self, language: Language, here: bool = False) -> bool:
        """Only submissions go to other machines. All else runs `here`."""
        return language.image in self._images.installed or (not here and language.image in self.elsewhere)

    def first_here(self, keys: Sequence[str], field: str) -> Language:
        """The first of these that is installed here. Raises InputError, with the way to install it, if none is."""
        if not (known := [self.by_key[key] for key in keys if key in self.by_key]):
            raise InputError(f"`{field}`: its language is not served")
        language = next((each for each in known if self.is_installed(each, here=True)), known[-1])
        self.check_installed(language, here=True)
        return language

    def name(self, language: Language) -> str:
        """With the versions that its image was found to have when it was built."""
        image = self._images.installed.get(language.image)
        versions = image.versions if image else self.elsewhere.get(language.image, {})
        return re.sub(r"\{(\w+)\}", lambda match: versions.get(match[1], "not installed"), language.name)

    def check_installed(self, language: Language, here: bool = False) -> None:
        if self.is_installed(language, here):
            return
        title = language.title or language.name.partition(" (")[0]
        if not self._images.can_build(language.image):
            raise InputError(f"{title} does not exist for this server's architecture, {self._images.architecture}")
        raise InputError(f"{title} is not installed. To install it, run: judgeport images build {language.image}")
