"""The shell script that a recipe stands for. Its tools go under /tmp, which the image does not keep."""

import shlex
from pathlib import Path

from contracts.images import Recipe

VERSIONS_FILE = "/judgeport-versions"

# The slim image has no man folders, and the JDK's package fails without this one.
APT = """\
export DEBIAN_FRONTEND=noninteractive
mkdir -p /usr/share/man/man1
apt-get update
apt-get install --yes --no-install-recommends -o Dpkg::Options::=--force-unsafe-io {packages}
apt-get clean
rm -rf /var/lib/apt/lists/*
"""

# An image that has no pip of its own borrows Debian's, which runs straight from its wheel.
PIP = """\
export PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore PIP_BREAK_SYSTEM_PACKAGES=1 PIP_DISABLE_PIP_VERSION_CHECK=1
pip=(python3 -m pip)
if ! "${pip[@]}" --version &>/dev/null; then
    apt-get update
    apt-get download python3-pip-whl
    apt-get clean
    rm -rf /var/lib/apt/lists/*
    dpkg --extract python3-pip-whl_*.deb /tmp/pip
    pip=(python3 "$(echo /tmp/pip/usr/share/python-wheels/pip-*.whl)/pip")
fi
"""

CONDA = f"""\
"${{pip[@]}}" install --quiet --target /tmp/rattler 'py-rattler==0.30.0'
cat >/tmp/conda_install.py <<'END'
{Path(__file__).with_name("conda_install.py").read_text()}END
conda_install() {{ PYTHONPATH=/tmp/rattler python3 /tmp/conda_install.py "$@"; }}
"""

# An image that is not built on core borrows an npm, as Debian's brings hundreds of packages with it.
# From any folder, Node.js looks in /node_modules.
NPM = f"""\
if [ ! -e /opt/node/bin/npm ]; then
{PIP}{CONDA}conda_install /tmp/node all nodejs=24
fi
PATH=/opt/node/bin:/tmp/node/bin:$PATH npm install --no-audit --no-fund --prefix /opt/npm "${{packages[@]}}"
ln -sfn /opt/npm/node_modules /node_modules
"""

VERSION = """\
version=$({command} 2>&1) && [[ $version =~ [0-9]+(\\.[0-9]+)+ ]] || {{ echo "No version in: $version"; exit 1; }}
echo {name}=$BASH_REMATCH >>{file}
"""


def script_of(recipe: Recipe) -> str:
    """Empty if there is nothing to run, so that an image without bash can be used as it is."""
    parts = []
    if recipe.apt:
        parts.append(APT.format(packages=shlex.join(recipe.apt)))
    if recipe.pip or recipe.conda:
        parts.append(PIP)
    if recipe.conda:
        parts.append(CONDA)
    for folder, specs in recipe.conda.items():
        parts.append(shlex.join(["conda_install", folder, "all" if recipe.conda_dependencies else "named", *specs]))
    if recipe.npm:
        parts += f"packages=({shlex.join(recipe.npm)})", NPM
    if recipe.pip:
        parts.append(f'"${{pip[@]}}" install {shlex.join(recipe.pip)}')
    if recipe.prepare:
        parts.append(f"(\n{recipe.prepare}\n)")
    for name, command in recipe.versions.items():
        parts.append(VERSION.format(name=shlex.quote(name), command=command, file=VERSIONS_FILE))
    return "\n".join(["export LANG=C.UTF-8 HOME=/tmp", "cd /tmp", *parts]) if parts else ""
