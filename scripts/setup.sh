# Sourced by scripts/run and scripts/test, with $root set. Each step is skipped if it has been done.

venv="${GAMEEVAL_VENV:-$root/.venv}"
python="$venv/bin/python"

fail() {
    echo "error: $*" >&2
    exit 3
}

find_python() {
    for candidate in python3 python3.14 python3.13 python3.12 python3.11 python; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    fail "gameeval needs Python 3.11 or later."
}

# Fails where apt is missing, or would ask for a password.
may_use_apt() {
    command -v apt-get >/dev/null && { [ "$(id -u)" = 0 ] || sudo -n true 2>/dev/null; }
}

apt_install() {
    may_use_apt || return 1
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo -n)
    "${as_root[@]}" apt-get update -qq >&2 || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null
}

# $1 is the extras to install, such as "[dev]". Any other arguments are for pip.
install_package() {
    if ! "$python" -m pip --version >/dev/null 2>&1; then
        local base
        base="$(find_python)"
        "$base" -m venv "$venv" >&2 || { apt_install python3-venv && "$base" -m venv "$venv" >&2; } ||
            fail "Python's venv module is missing. On Debian, install python3-venv."
    fi
    local stamp="$venv/installed$1" wanted
    wanted="$root $(cksum <"$root/pyproject.toml")"
    if [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ]; then
        echo "Installing gameeval$1 in $venv" >&2
        "$python" -m pip install --quiet --disable-pip-version-check --editable "$root$1" "${@:2}" </dev/null >&2
        echo "$wanted" >"$stamp"
    fi
}

has_browser() {
    "$python" -c 'from gameeval.browser.launch.discovery import find_browser; find_browser()' 2>/dev/null
}

has_font() {
    [ -n "$(fc-list ":charset=$1" 2>/dev/null)" ]
}

# Without them, emoji and Chinese, Japanese and Korean text are boxes. Games still run, so this never fails.
install_fonts() {
    local stamp="$venv/fonts-tried" packages=()
    has_font 1f9e9 || packages+=(fonts-noto-color-emoji)
    has_font "4e2d 3042 d55c" || packages+=(fonts-noto-cjk)
    if [ ${#packages[@]} = 0 ] || [ -e "$stamp" ] || [ "$(uname)" != Linux ]; then
        return
    fi
    echo "Installing ${packages[*]}" >&2
    apt_install fontconfig "${packages[@]}" ||
        echo "warning: They could not be installed, so some characters will be drawn as boxes." >&2
    touch "$stamp" || true
}

install_browser() {
    install_fonts
    if [ -n "${GAMEEVAL_BROWSER:-}" ] || has_browser; then
        return
    fi
    echo "Installing Chromium's headless shell" >&2
    # Ubuntu has no such package. Playwright's own download needs system libraries, which it gets with apt.
    local options=(--only-shell)
    if may_use_apt; then
        options+=(--with-deps)
    fi
    apt_install chromium-headless-shell fonts-dejavu-core ||
        "$python" -m playwright install "${options[@]}" chromium </dev/null >&2 || true
    has_browser || fail "No Chromium was found, and none could be installed. Install Debian's" \
        "chromium-headless-shell, or set GAMEEVAL_BROWSER to the path of a Chromium."
}
