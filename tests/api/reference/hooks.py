"""For schemathesis. No random string is a language or a type, so most requests would end at the first check."""

import schemathesis

REAL = {
    "language": (str, "python"),
    "language_id": (int, 46),
    "returns": (str, "int"),
    "type": (str, "string[]"),
    "name": (str, "f"),
    "expected": (dict, {"result": 1}),
}


def made_real(value, keys):
    if isinstance(value, list):
        return [made_real(item, keys) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: REAL[key][1] if key in keys and type(item) is REAL[key][0] else made_real(item, keys)
        for key, item in value.items()
    }


@schemathesis.hook
def before_call(context, case, kwargs):
    if case.meta and case.meta.phase.name != "examples":
        case.body = made_real(case.body, REAL.keys() - ({"type"} if "assertions" in case.path else set()))
