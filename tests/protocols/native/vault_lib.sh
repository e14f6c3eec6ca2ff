# What the tests of encryption share. They have read support/lib.sh.
# shellcheck shell=bash
# shellcheck disable=SC2034
vault=$top_builddir/tests/protocols/native/vault

# expect_capture clear|encrypted FILE...: whether the bytes show vault's string, its method's name and its values.
expect_capture() {
    local text seen
    for text in 'the cheese is under the mat' confidentialExchange 'VALU.{4}VALU'; do
        seen=encrypted
        ! LC_ALL=C grep -aqE "$text" "${@:2}" || seen=clear
        expect_equal "$text: $1" "$text: $seen"
    done
}
