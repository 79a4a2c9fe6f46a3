# What the scripts share. They source it from the project's root.
PATH=$PATH:/usr/sbin:/sbin

say() { echo "==> $*" >&2; }

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

can_install() { [[ $EUID == 0 ]] && command -v apt-get >/dev/null; }

# install_packages WHY PACKAGE...
install_packages() {
    can_install || fail "$1. On Debian or Ubuntu: sudo apt-get install ${*:2}"
    say "Installing ${*:2}"
    apt-get update -qq >&2
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${@:2}" >&2
}

# install_without_service UNIT WHY PACKAGE...: the tests start their own copy, and Debian's might listen on every address.
install_without_service() {
    can_install && [[ -d /run/systemd/system ]] || { install_packages "${@:2}"; return; }
    systemctl mask --quiet --runtime "$1" # the package then complains that it cannot enable the unit
    install_packages "${@:2}"
    systemctl unmask --quiet --runtime "$1"
    systemctl disable --quiet --now "$1"
}

# Prints the address of the Docker engine that judgeport uses, or fails with the cause.
engine_url() { .venv/bin/python -m proxy.sandbox.docker; }
