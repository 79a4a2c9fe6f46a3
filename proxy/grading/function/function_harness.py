"""A signature as source code: a language's starter, and the harness that calls the student's function."""

import re
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

from contracts.errors import InputError
from contracts.languages import Language
from contracts.plan import File
from proxy.grading import harnesses
from proxy.grading.function.signatures import Parameter, Signature, Type
from proxy.grading.harnesses import Harness
from proxy.programs.program import Program

RESULT_FILE = "result.json"


class Classes(Struct, frozen=True, forbid_unknown_fields=True):
    starter: str
    files: dict[str, str] = {}
    taken: str = ""
    case: Literal["given", "pascal", "snake"] = "given"
    keywords_name_methods: bool = False

    def spelled(self, name: str) -> str:
        if self.case == "snake":
            return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()
        return re.sub(r"(?:^|_)([A-Za-z])", lambda match: match[1].upper(), name) if self.case == "pascal" else name


class FunctionHarness(Harness, frozen=True, kw_only=True):
    """function.toml; resolvers/README.md describes it."""

    starter: str
    files: dict[str, str]
    keywords: str
    lower_case_names: bool = False
    strings_hold_nul: bool = True
    strings_ignore_form: bool = False
    has_char: bool = False
    in_place: Literal["any", "same_length", "none"] = "any"
    classes: Classes | None = None


def of(language: Language) -> FunctionHarness:
    return harnesses.load(language, "function", FunctionHarness)


def _free(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    taken.add(name)
    return name


def _lowered(harness: FunctionHarness, name: str) -> str:
    return name[0].lower() + name[1:] if harness.lower_case_names else name


def _named(harness: FunctionHarness, signature: Signature, name: str, around: str = "") -> Signature:
    """A harness passes arguments by position, so a parameter's name matters only in the starter."""
    taken = {*harness.keywords.split(), name, around}

    def typed(kind: Type) -> Type:
        return kind if harness.has_char else kind.without_char()

    params = (Parameter(_free(_lowered(harness, each.name), taken), typed(each.type)) for each in signature.params)
    return replace(signature, name=name, params=tuple(params), returns=typed(signature.returns))


def _function(language: Language, harness: FunctionHarness, signature: Signature) -> Signature:
    if (name := _lowered(harness, signature.name)) in harness.keywords.split():
        raise InputError(f"`function.name`: {name} is reserved in {language.key}")
    if signature.changed is not None and harness.in_place == "none":
        raise InputError(f"`function.mutates`: a function in {language.key} cannot change its argument")
    return _named(harness, signature, name)


def _class(language: Language, harness: FunctionHarness, signature: Signature, code: str) -> Signature:
    """A source may also have a method under the very name that the problem gives."""
    if not (classes := harness.classes):
        served = harnesses.languages_with("function", having="classes")
        raise InputError(f"`language`: a class can be designed in {', '.join(served)}")
    taken, keywords = {*classes.taken.split(), "ListNode", "TreeNode"}, set(harness.keywords.split())
    if signature.name in (taken | keywords) - {"Solution"}:
        raise InputError(f"`class.name`: {signature.name} is reserved in {language.key}")
    taken |= {signature.name, *(() if classes.keywords_name_methods else keywords)}
    words, methods = set(re.findall(r"(?<![.\w])\w+", code)), []  # `items.Push` declares nothing
    for method in signature.methods:
        is_as_given = method.name in words and method.name not in taken and classes.spelled(method.name) not in words
        name = _free(method.name if is_as_given else classes.spelled(method.name), taken)
        methods.append(_named(harness, method, name, signature.name))
    return replace(_named(harness, signature, signature.name), methods=tuple(methods))


def _context(language: Language, harness: FunctionHarness, signature: Signature, code: str = "") -> dict[str, Any]:
    own = _class(language, harness, signature, code) if signature.methods else _function(language, harness, signature)
    wholes = [of for each in (own, *own.methods) for of in (*(param.type for param in each.params), each.returns)]
    used = [part for whole in wholes for part in whole.parts()]
    return asdict(own) | {
        "result": own.result,
        "types": [each for each in dict.fromkeys(used) if each.kind != "void"],
        "kinds": {each.kind for each in used},
    }


def starter_of(language: Language, signature: Signature) -> str:
    harness = of(language)
    context = _context(language, harness, signature)
    return harnesses.render(language, ((signature.methods and harness.classes) or harness).starter, context)


def harnessed(language: Language, signature: Signature, source: str) -> tuple[Program, tuple[str, ...]]:
    """With the names that a class's methods have in it. No case's data is in it, so its compile is cached from one run
    to the next."""
    harness = of(language)
    source = harnesses.clean(source)
    code = harness.code_of(source)
    context: dict[str, Any] = _context(language, harness, signature, code) | {
        "source": source,
        "has": lambda pattern: bool(re.search(pattern, code, re.MULTILINE)),
    }
    names = harness.files | (harness.classes.files if signature.methods and harness.classes else {})
    files = [File(path, harnesses.render(language, name, context).encode()) for path, name in names.items()]
    return harness.program(language, files), tuple(method.name for method in context["methods"])
