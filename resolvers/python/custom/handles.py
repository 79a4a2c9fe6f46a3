"""Handles: what a resolver holds in place of the student's objects.

No operator gives a handle one of the author's values, and a handle equals only itself. So a student's object never gets
to say whether it is right.
"""

from guard import refuse

STATE = "_judgeport_state"
LOCAL = {"__class__", "__copy__", "__deepcopy__", "__reduce__", "__reduce_ex__", "__mro_entries__"}
"""Libraries look these up on a value, and would pass the author's values to what they found."""
FORWARDED = """iter next len bool str repr dir int float index reversed format getitem setitem delitem setattr delattr
    neg pos abs invert""".split()
BETWEEN_HANDLES = "add sub mul matmul truediv floordiv mod pow and or xor lshift rshift lt le gt ge".split()


class State:
    def __init__(self, student, number, is_class):
        self.student, self.number, self.process, self.is_class = student, number, student.process, is_class
        self.recipe = None
        """The action and its arguments that make it again, in a fresh process."""


def state_of(handle):
    return object.__getattribute__(handle, STATE)


def is_handle(value):
    return issubclass(type(value), Handle)


def do(handle, action, /, *given, **named):
    return state_of(handle).student.do(action, handle, *given, **named)


class Handle:
    def __getattribute__(self, name):
        if name in LOCAL or name.startswith("__array"):
            return object.__getattribute__(self, name)
        return do(self, "vars") if name == "__dict__" else do(self, "getattr", name)

    def __copy__(self):
        return do(self, "copy", "copy")

    def __deepcopy__(self, memo):
        return do(self, "copy", "deepcopy")

    def __reduce_ex__(self, protocol):
        raise TypeError("an object of the student's cannot be pickled")

    def __instancecheck__(self, value):
        return is_handle(value) and do(value, "isinstance", self) is True

    def __subclasscheck__(self, value):
        return is_handle(value) and do(value, "issubclass", self) is True

    def __enter__(self):
        return do(self, "getattr", "__enter__")()

    def __exit__(self, *_):
        """It learns of no exception, and can swallow none."""
        do(self, "getattr", "__exit__")(None, None, None)

    def __mro_entries__(self, bases):
        refuse("A resolver cannot subclass a class of the student's. Call it instead.")


def _forwarded(action):
    return lambda self, *given: do(self, action, *given)


def _between_handles(action):
    return lambda self, other: do(self, action, other) if is_handle(other) else NotImplemented


for _name in FORWARDED:
    setattr(Handle, f"__{_name}__", _forwarded(_name))
for _name in BETWEEN_HANDLES:
    setattr(Handle, f"__{_name}__", _between_handles(f"__{_name}__"))


def _call(self, /, *given, **named):
    return do(self, "call", *given, **named)


def new_handle(state, name, can_be_called, kinds={}):  # noqa: B006
    """Its type has the name of the student's, for messages."""
    if (name, can_be_called) not in kinds:
        kinds[name, can_be_called] = type(name, (Handle,), {"__call__": _call} if can_be_called else {})
    handle = object.__new__(kinds[name, can_be_called])
    object.__setattr__(handle, STATE, state)
    return handle
