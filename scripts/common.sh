# What the scripts in this folder share. Source it.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
processors=$(getconf _NPROCESSORS_ONLN)
PATH=$PATH:$root/build-tools/bin

die() {
    echo "${0##*/}: $*" >&2
    exit 2
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        command -v sudo >/dev/null || die "this needs root, and there is no sudo: $*"
        sudo "$@"
    fi
}

# build DIRECTORY [CMAKE_OPTION...] builds everything there, and shows its log only if that fails.
build() {
    local directory=$1
    shift
    mkdir -p "$directory"
    echo "Building in $directory/"
    { cmake -S "$root" -B "$directory" "$@" && cmake --build "$directory" --parallel "$processors"; } \
        >"$directory/build.log" 2>&1 && return
    grep -v 'Building C object\|Built target' "$directory/build.log" >&2
    return 1
}

passed_steps=0
failed_steps=()

# step NAME COMMAND... goes on after a failure, so that one run shows them all. End with finish_steps.
step() {
    local name=$1 start=$SECONDS result=ok
    shift
    echo "== $name"
    if "$@"; then
        passed_steps=$((passed_steps + 1))
    else
        failed_steps+=("$name") result=FAILED
    fi
    echo "== $name: $result in $((SECONDS - start)) s"
}

finish_steps() {
    ((${#failed_steps[@]} == 0)) || printf 'FAILED: %s\n' "${failed_steps[@]}"
    echo "${0##*/}: $passed_steps passed, ${#failed_steps[@]} failed"
    ((${#failed_steps[@]} == 0))
}

# unit_tests DIRECTORY [CTEST_OPTION...]
unit_tests() {
    (cd "$1" && ctest --output-on-failure --no-tests=error --parallel "$processors" "${@:2}")
}

# python_tests DIRECTORY FOLDER [UNITTEST_OPTION...] runs tests/FOLDER on the program built in DIRECTORY.
python_tests() {
    # The first Python on the PATH may be one that does not see the system's packages.
    local python=python3
    python3 -c 'import yaml' 2>/dev/null || python=/usr/bin/python3
    FLAMEREPORT=$1/flamereport PYTHONPATH=$root/tests/cli:$root/tests/recipes \
        "$python" -m unittest discover -s "$root/tests/$2" "${@:3}"
}
