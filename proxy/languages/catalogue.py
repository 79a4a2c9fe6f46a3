"""The languages that a server knows, and which of them it can run now."""

import re
from collections.abc import Mapping

from contracts.errors import InputError
from contracts.languages import Language
from proxy.sandbox.images.inventory import Images

NOT_SERVED = {47: "FreeBASIC (id 47) is not served: neither Debian nor conda-forge has it"}


class Catalogue:
    def __init__(self, languages: Mapping[str, Language], images: Images) -> None:
        self.by_key = languages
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
