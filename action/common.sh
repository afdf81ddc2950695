# What the steps of action.yml share. Source it.
# shellcheck shell=bash disable=SC2034

# The summary is written before the report has an address.
pending_url=https://report.invalid/pending

event() {
    jq -r "$1 // empty" "$GITHUB_EVENT_PATH"
}

pull_request=$(event .pull_request.number)

# annotate notice|warning|error MESSAGE
annotate() {
    local message=${2//%/%25}
    message=${message//$'\r'/%0D}
    echo "::$1 title=flamereport::${message//$'\n'/%0A}" >&2
}

die() {
    annotate error "$1"
    exit 2
}

# api METHOD PATH [CURL_OPTION...]. The token stays off the command line, and curl sends it to no other host.
api() {
    curl -fsSL --max-time 300 -X "$1" -H @<(echo "Authorization: Bearer $INPUT_TOKEN") \
        -H "Accept: application/vnd.github+json" "${@:3}" "$GITHUB_API_URL/$2"
}

repository_api() {
    api "$1" "repos/$GITHUB_REPOSITORY/$2" "${@:3}"
}

# For commands that may print a capture's text, which the runner must not take for a command such as ::error::.
untrusted() {
    local token status=0
    token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
    echo "::stop-commands::$token"
    "$@" 2>&1 || status=$?
    echo "::$token::"
    return "$status"
}

is_true() {
    [[ $2 == true || $2 == false ]] || die "$1: expected true or false, not '$2'"
    [[ $2 == true ]]
}
