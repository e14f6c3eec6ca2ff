# What the tests of the examples share.
# shellcheck shell=bash disable=SC2034
. "$(dirname "$0")/../support/lib.sh"
examples=$top_builddir/examples
unset PRMI_NAMES

# run_pair SERVER-WORD... : CLIENT-WORD...: `prmi run`, with each program's own output in server.log and client.log.
run_pair() {
    local word words=(--name server)
    for word; do
        words+=("$word")
        [[ $word != : ]] || words+=(--name client)
    done
    prmi_run "${words[@]}" >both.log 2>&1
    sed -n 's/^\[server\] //p' both.log >server.log
    sed -n 's/^\[client\] //p' both.log >client.log
}

# couple N SERVER M CLIENT: the same for two programs of the build.
couple() {
    run_pair -n "$1" "$examples/$2" : -n "$3" "$examples/$4"
}
