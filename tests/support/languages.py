"""Which languages a test run covers."""

import pytest

from proxy.languages.loader import load_toolchains

LANGUAGES = load_toolchains().languages


def in_language(key, *values, label=None):
    """A test's parameters, led by the language. Beyond the core image, or with a slow compiler, it needs --all."""
    marks = [] if LANGUAGES[key].image == "core" and key not in ("cpp", "java") else [pytest.mark.all]
    return pytest.param(key, *values, marks=marks, id=f"{key}-{label}" if label else key)
