#!/bin/bash
# PRMI_ENCRYPT, as a relay on loopback sees it; and what comes of a relay that meddles.
. "$(dirname "$0")/../../support/lib.sh"
. "$top_srcdir/tests/prmi/collective/lib.sh"
. "$top_srcdir/tests/protocols/native/vault_lib.sh"
export PRMI_TRANSPORT=tcp

# serve SETTING: starts a server whose name is its PRMI_ENCRYPT.
serve() {
    PRMI_TRANSPORT=auto PRMI_ENCRYPT=$1 start "$1" "$vault" serial serve "$1"
}

# call SETTING SCENE TARGET
call() {
    PRMI_ENCRYPT=$1 timeout "$time_limit" "$vault" serial "${@:2}"
}

# relay SERVER DIRECTION DEED: starts a relay, and sets $url to the server's object behind it.
relay() {
    local port
    [[ $(<"$PRMI_NAMES/$1") =~ prmi://[^/]*:([0-9]+)/([^[:space:]]+) ]]
    rm -f port && mkfifo port
    timeout "$time_limit" "$top_builddir/tests/protocols/native/meddler" "${BASH_REMATCH[1]}" "${@:2}" >port &
    started[relay]=$!
    read -r port <port
    url=prmi://127.0.0.1:$port/${BASH_REMATCH[2]}
}

# link_is CLIENT SERVER clear|encrypted
link_is() {
    relay "$2" up nothing
    call "$1" plain "$url"
    finish relay
    expect_capture "$3" up down
}

# is_refused CLIENT SERVER PATTERN
is_refused() {
    expect_failure "ProtocolException.*PRMI_ENCRYPT is $3" call "$1" plain "$2"
}

# has_bytes FILE HEX
has_bytes() {
    [[ $(head -c 1000 "$1" | od -An -v -tx1 | tr -d '\n') == *" $2"* ]]
}

# The opener offers psk_dhe_ke alone, and the server answers with TLS 1.3, a key share of X25519 and the pre-shared key.
keys_are_ephemeral() {
    link_is always always encrypted
    has_bytes up '00 2d 00 02 01 01'
    has_bytes down '00 2b 00 02 03 04'
    has_bytes down '00 33 00 24 00 1d'
    has_bytes down '00 29 00 02 00 00'
}

the_systems_configuration_changes_nothing() {
    printf '%s\n' 'openssl_conf = a' '[a]' 'ssl_conf = b' '[b]' 'system_default = c' '[c]' 'MaxProtocol = TLSv1.2' \
        'Ciphersuites = TLS_AES_256_GCM_SHA384' 'Groups = P-384' 'Options = AllowNoDHEKEX' >openssl.cnf
    OPENSSL_CONF=$PWD/openssl.cnf keys_are_ephemeral
}

shared_memory_is_exempt() {
    PRMI_TRANSPORT=shm call never plain always
    PRMI_TRANSPORT=shm call always plain never
}

a_fabric_is_refused() {
    local transport
    for transport in mpi ucx; do
        PRMI_TRANSPORT=$transport expect_failure "PRMI_ENCRYPT is 'always'.*PRMI_TRANSPORT is $transport" call always plain always
    done
    expect_failure "PRMI_ENCRYPT is 'yes', but must be auto, always or never" call yes plain always
    expect_failure "PRMI_ENCRYPT is always at the server, but the client's PRMI_TRANSPORT is mpi" \
        mpi_run -n 1 env PRMI_TRANSPORT=mpi "$vault" mpi plain always
}

# meddling_is DIRECTION DEED PATTERN: the relay strikes within the second call, and the server checks what it runs.
meddling_is() {
    local before
    before=$(wc -l <always.log)
    relay always "$1" "$2"
    expect_failure "$3" call auto plain "$url"
    finish relay
    [[ $1 == down || $2 == strip ]] || expect_equal 'ran 1' "$(tail -n +$((before + 1)) always.log)"
}

calls_arrive_at_exit_beside_the_programs_openssl() {
    call always openssl always
    expect_equal 'ran 100' "$(tail -n 1 always.log)"
}

for setting in auto always never; do
    serve $setting
done
for setting in auto always never; do
    wait_until is_published $setting
done
test_case link_is auto auto clear
test_case link_is auto never clear
test_case link_is never auto clear
test_case link_is never never clear
test_case link_is auto always encrypted
test_case link_is always auto encrypted
test_case keys_are_ephemeral
test_case is_refused never always 'never at the client, but always at the server'
test_case is_refused always never 'never at the server, but always at the client'
test_case the_systems_configuration_changes_nothing
test_case shared_memory_is_exempt
test_case a_fabric_is_refused
for direction in up down; do
    test_case meddling_is $direction strip AuthenticationException
    for deed in change replay swap drop close; do
        test_case meddling_is $direction $deed 'ProtocolException.*the encrypted connection with .* broke'
    done
    for deed in cut tear; do
        test_case meddling_is $direction $deed 'PeerLostException.*the connection with it was cut'
    done
done
test_case calls_arrive_at_exit_beside_the_programs_openssl
# A child lacks the threads that hold some of OpenSSL's memory.
test_case with ASAN_OPTIONS="${ASAN_OPTIONS:-}:detect_leaks=0" call always fork always
test_case expect_failure 'the program has cleaned OpenSSL up' call always cleanup always
for setting in auto always never; do
    PRMI_TRANSPORT=auto prmi stop $setting
    finish $setting
done
test_case with PRMI_ENCRYPT=always pair 2 3 '*'
