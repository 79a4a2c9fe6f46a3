"""Keeps the student's source from being run on the resolver's side, and the author's from being shown."""

import os
import re
import sys

ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
STUDENTS = os.path.join(ROOT, "userCode.py")
SHORT_LENGTH = 15
"""A source as short as this may be a part of any other."""
IN_ITS_PLACE = 'Use `import userCode`, or for a whole program `runpy.run_path("userCode.py", run_name="__main__")`.'


def refuse(message):
    """A fault of the problem. The script cannot catch it and go on to give a mark."""
    with open(os.path.join(ROOT, ".judgeport/refused"), "w") as file:
        file.write(message)
    os._exit(1)


def is_students(path):
    return isinstance(path, str | bytes | os.PathLike) and os.path.abspath(os.fsdecode(path)) == STUDENTS


def _squeezed(source):
    """Without white space, which reading, stripping or indenting it would change."""
    return "".join(source.decode(errors="replace").split())


def _text_of(path):
    with open(path, "rb") as file:
        return _squeezed(file.read())


def refuse_if_started_on_it():
    """For a process that the resolver has started. The reference may be the same as the student's source."""
    if sys.argv[0] == "-c":
        program = _squeezed(os.fsencode(sys.orig_argv[-len(sys.argv)]))
    elif os.path.isfile(sys.argv[0]) and not os.path.basename(sys.argv[0]).startswith("_"):
        program = _text_of(sys.argv[0])
    else:
        return
    if (text := _text_of(STUDENTS)) and (program == text or (len(text) > SHORT_LENGTH and text in program)):
        refuse(f"A resolver cannot start the student's source as a process. {IN_ITS_PLACE}")


def refuse_to_run_it():
    """Wherever its text has gone: into `exec`, a copy of the file, or another process."""
    text, was_read, compiled_as = _text_of(STUDENTS), False, set()

    def is_by_script():
        return sys._getframe(1).f_back and sys._getframe(2).f_code.co_filename.startswith(("_", ROOT))

    def audit(event, details):
        nonlocal was_read
        if event == "open":
            was_read = was_read or is_students(details[0])
        elif event == "compile" and was_read and text:
            source, name = details
            if not isinstance(source, bytes):  # a tree, which ast.parse may have made of it. It has no name.
                holds_it = compiled_as and is_by_script()
            elif (source := _squeezed(source)) == text:
                holds_it = not os.path.basename(str(name)).startswith("_")  # the reference may be the same
            else:
                holds_it = len(text) > SHORT_LENGTH and text in source and is_by_script()
            (compiled_as.add if holds_it else compiled_as.discard)(name)
        elif event == "exec" and (name := getattr(details[0], "co_filename", None)):
            if name in compiled_as or is_students(name) or (None in compiled_as and is_by_script()):
                refuse(f"A resolver cannot run the student's source on its own side. {IN_ITS_PLACE}")
        elif event in ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn"):
            command = str(details[0 if event == "os.system" else 1])
            if re.search(r"python[\d.]*\W+(?:-[A-Za-z]+\W+)*(?:[\w./]*/)?userCode\b", command):
                refuse(f"A resolver cannot start the student's source as a process. {IN_ITS_PLACE}")

    sys.addaudithook(audit)


def hide_the_authors_lines():
    """A traceback in `err` then has places, and no source but the student's. A syntax error carries its own line."""
    import linecache
    import traceback

    def without_text(self, *given, **named):
        plain(self, *given, **named)
        if getattr(self, "text", None) is not None and not is_students(self.filename):
            self.text = self._exc_metadata = None

    def frames(self, *given, **named):
        shown = (frame for frame in self if not frame.filename.startswith((f"{ROOT}/.judgeport", "<frozen")))
        return formatted(traceback.StackSummary(shown), *given, **named)

    lines_of, plain, formatted = (
        linecache.getlines,
        traceback.TracebackException.__init__,
        traceback.StackSummary.format,
    )
    linecache.getlines = lambda name, *rest: lines_of(name, *rest) if is_students(name) else []
    traceback.TracebackException.__init__, traceback.StackSummary.format = without_text, frames
    sys.excepthook = traceback.print_exception
