# Shared by the other scripts: making a private Python environment.

fail() {
    echo "$*" >&2
    exit 2
}

find_python() {
    for candidate in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11 python}; do
        "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo "$candidate" && return
    done
    fail "Found no Python 3.11 or newer. Install one, or name it in PYTHON."
}

# provide FOLDER PIP-ARGUMENT...
provide() {
    folder=$1
    shift
    if ! "$folder/bin/python" -m pip --version >/dev/null 2>&1; then
        python=$(find_python)
        # Debian's Python comes without ensurepip, and a folder made by uv without pip.
        "$python" -m venv "$folder" >/dev/null 2>&1 ||
            { "$python" -m venv --without-pip "$folder" && "$python" -m pip -q --python "$folder/bin/python" install pip; } ||
            fail "Could not make an environment in $folder. On Debian or Ubuntu, install python3-venv."
    fi
    "$folder/bin/python" -m pip install --quiet --disable-pip-version-check -c "$checkout/requirements.lock" "$@" ||
        fail "pip could not install into $folder. Mend what it says above, then run this again."
}

# Bring the checkout's own environment up to date, and put it first on the PATH. Call it from the checkout.
provide_for_development() {
    wanted=$(cat pyproject.toml requirements.lock hooks/*.* | cksum)
    if [ "$(cat .venv/installed 2>/dev/null)" != "$wanted" ]; then
        provide .venv --editable '.[dev]'
        echo "$wanted" >.venv/installed
    fi
    PATH="$checkout/.venv/bin:$PATH"
}
