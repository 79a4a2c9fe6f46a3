"""The shell script that a recipe stands for."""

import shlex

from contracts.images import Recipe

# The slim image has no man folders, and the JDK's package fails without this one.
APT = """\
export DEBIAN_FRONTEND=noninteractive
mkdir -p /usr/share/man/man1
apt-get update
apt-get install --yes --no-install-recommends -o Dpkg::Options::=--force-unsafe-io {packages}
apt-get clean
rm -rf /var/lib/apt/lists/*
"""


def script_of(recipe: Recipe) -> str:
    parts = ["export LANG=C.UTF-8 HOME=/tmp\ncd /tmp\n"]
    if recipe.apt:
        parts.append(APT.format(packages=shlex.join(recipe.apt)))
    return "".join([*parts, recipe.prepare])
