"""Stands in for the modules that a submission will bring, so that tests can be listed without one."""

import builtins
import importlib.machinery
import re
import sys
import types

OPERATORS = "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift".split()
LIBRARIES = re.compile(
    r"""(?:pytest_\w+|gradescope_utils|hypothesis|mock|nose2?|parameterized|ddt|freezegun|faker|pyfakefs|testfixtures|assertpy
    |hamcrest|timeout_decorator|func_timeout|pexpect|coverage|pylint|flake8|pycodestyle|mypy|typing_extensions|six|attrs
    |numpy|pandas|polars|scipy|sympy|sklearn|statsmodels|matplotlib|seaborn|networkx|nltk|torch|tensorflow|keras|PIL|cv2
    |pygame|yaml|toml|bs4|lxml|openpyxl|jsonschema|pydantic|dateutil|pytz|dotenv|sortedcontainers|tqdm|psutil|nbformat
    |requests|requests_mock|httpx|aiohttp|flask|django|fastapi|sqlalchemy|jinja2|selenium)$""",
    re.VERBOSE,
)
"""No submission is expected to bring these, so tests that lack one are at fault."""


class StandIn:
    """Any value at all. It tells the finder when it is asked something that could decide how many tests there are."""

    def __init__(self, name, finder):
        self.__name__, self._finder = name, finder

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return StandIn(name, self._finder)

    def __call__(self, *arguments, **_):
        is_decorator = len(arguments) == 1 and isinstance(arguments[0], types.FunctionType)
        return arguments[0] if is_decorator and arguments[0].__name__.startswith("test") else self

    def __repr__(self):
        return self.__name__

    def __format__(self, _):
        return self.__name__

    def __mro_entries__(self, _):
        return ()

    def _same(self, *_):
        return self

    def _deciding(self, answer):
        self._finder.decided = True
        return answer

    def __iter__(self):
        return self._deciding(iter([self]))

    def __len__(self):
        return self._deciding(1)

    def __float__(self):
        return 1.0

    __index__ = __len__
    __getitem__ = __neg__ = __abs__ = __lt__ = __le__ = __gt__ = __ge__ = _same


for operator in OPERATORS:
    setattr(StandIn, f"__{operator}__", StandIn._same)
    setattr(StandIn, f"__r{operator}__", StandIn._same)


def names_in(code):
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from names_in(inner)


class Finder:
    """It comes last, and answers only the imports of the author's files."""

    def __init__(self, box):
        self._box, self._modules, self.decided = box, set(), False

    def paths(self):
        packages = {name.rpartition(".")[0] for name in self._modules}
        return [f"{name.replace('.', '/')}.py" for name in self._modules - packages]

    def find_spec(self, name, *_):
        frame = sys._getframe(1)
        while "importlib" in frame.f_code.co_filename or frame.f_code.co_name == "importorskip":
            frame = frame.f_back
        top = name.partition(".")[0]
        if not frame.f_code.co_filename.startswith(self._box) or top in sys.stdlib_module_names or LIBRARIES.match(top):
            return None
        self._modules.add(name)
        return importlib.machinery.ModuleSpec(name, self, is_package=True)

    def create_module(self, _):
        return None

    def exec_module(self, module):
        def attribute(name):
            if name == "__all__":
                frame = sys._getframe(1)
                known = {*frame.f_globals, *vars(builtins)}
                return [each for each in names_in(frame.f_code) if each not in known and not each.startswith("_")]
            if name.startswith("__"):
                raise AttributeError(name)
            return StandIn(name, self)

        module.__getattr__ = attribute
