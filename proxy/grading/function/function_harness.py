"""A signature as source code: a language's starter, and the harness that calls the student's function."""

import re
from typing import Any

from contracts.errors import InputError
from contracts.languages import Language
from contracts.plan import File
from proxy.grading import harnesses
from proxy.grading.function.signatures import Parameter, Signature
from proxy.grading.harnesses import Harness
from proxy.programs.program import Program

RESULT_FILE = "result.json"


class FunctionHarness(Harness, frozen=True, kw_only=True):
    """function.toml; resolvers/README.md describes it."""

    starter: str
    files: dict[str, str]
    keywords: str
    lower_case_names: bool = False
    strings_hold_nul: bool = True
    strings_ignore_form: bool = False

    def _spelled(self, name: str) -> str:
        return name[0].lower() + name[1:] if self.lower_case_names else name

    def context(self, language: Language, signature: Signature) -> dict[str, Any]:
        """A harness passes arguments by position, so a parameter's name matters only in the starter."""
        name, taken = self._spelled(signature.name), set(self.keywords.split())
        if name in taken:
            raise InputError(f"`function.name`: {name} is reserved in {language.key}")
        taken.add(name)
        params = []
        for param in signature.params:
            spelled = self._spelled(param.name)
            while spelled in taken:
                spelled += "_"
            taken.add(spelled)
            params.append(Parameter(spelled, param.type))
        used = [part for whole in (*(param.type for param in params), signature.returns) for part in whole.parts()]
        return {
            "name": name,
            "params": params,
            "returns": signature.returns,
            "types": [each for each in dict.fromkeys(used) if each.kind != "void"],
            "kinds": {each.kind for each in used},
        }


def of(language: Language) -> FunctionHarness:
    return harnesses.load(language, "function", FunctionHarness)


def starter_of(language: Language, signature: Signature) -> str:
    harness = of(language)
    return harnesses.render(language, harness.starter, harness.context(language, signature))


def harnessed(language: Language, signature: Signature, source: str) -> Program:
    """No case's data is in it, so its compile is cached from one run to the next."""
    harness = of(language)
    source = harnesses.clean(source)
    code = harness.code_of(source)
    context = harness.context(language, signature) | {
        "source": source,
        "has": lambda pattern: bool(re.search(pattern, code, re.MULTILINE)),
    }
    files = [File(path, harnesses.render(language, name, context).encode()) for path, name in harness.files.items()]
    return harness.program(language, files)
