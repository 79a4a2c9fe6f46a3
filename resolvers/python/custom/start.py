"""Runs a custom resolver, with a stand-in wherever it loads the student's module."""

import builtins
import os
import runpy
import sys
import types
from importlib.machinery import SourceFileLoader

import guard
from student import Student

OWN = {"__class__", "__file__", "__loader__", "__name__", "__package__", "__path__", "__spec__", "__cached__"}
student, modules = Student(), {}


class StandIn(types.ModuleType):
    def __getattribute__(self, name):
        if name in OWN:
            return super().__getattribute__(name)
        if name == "__all__":  # or `import *` would put the student's `abs` or `json` in the place of the script's
            taken = {*vars(builtins), *sys._getframe(1).f_globals} - {os.environ["funcName"]}  # noqa: SIM112
            return [each for each in dir(self) if each not in taken and not each.startswith("_")]
        return getattr(modules[id(self)], name)

    def __dir__(self):
        return dir(modules[id(self)])

    def __setattr__(self, name, value):
        if name not in OWN:
            guard.refuse(f"A resolver cannot set `{name}` inside the student's module. Pass it as an argument.")
        super().__setattr__(name, value)


def exec_module(loader, module, plain=SourceFileLoader.exec_module):
    if not guard.is_students(loader.path):
        return plain(loader, module)
    modules[id(module)] = student.do("load", module.__name__)
    object.__setattr__(module, "__class__", StandIn)
    return None


def run_path(path_name, init_globals=None, run_name=None, plain=runpy.run_path):
    if not guard.is_students(path_name):
        return plain(path_name, init_globals, run_name)
    if init_globals:
        guard.refuse("A resolver cannot set names inside the student's module, as `init_globals` does")
    return student.do("load", run_name or "<run_path>").__dict__


def run_module(mod_name, init_globals=None, run_name=None, alter_sys=False, plain=runpy.run_module):
    if mod_name != "userCode":
        return plain(mod_name, init_globals, run_name, alter_sys)
    return run_path(guard.STUDENTS, init_globals, run_name or mod_name)


SourceFileLoader.exec_module, runpy.run_path, runpy.run_module = exec_module, run_path, run_module
os.environ["PYTHONPATH"] = os.pathsep.join([sys.path[0], os.environ["PYTHONPATH"]])
sys.argv, sys.path[0] = ["_resolve.py"], guard.ROOT
for name in ("crossing", "guard", "handles", "student", "typed_values"):  # an author's module may have such a name
    del sys.modules[name]
sys.stdout.reconfigure(line_buffering=True)
try:
    with open("_resolve.py", "rb") as file:
        compile(file.read(), file.name, "exec")
except SyntaxError as error:
    guard.refuse(f"It has a syntax error on line {error.lineno}: {error.msg}")
guard.hide_the_authors_lines()
guard.refuse_to_run_it()
runpy.run_path(os.path.join(guard.ROOT, "_resolve.py"), run_name="__main__")
