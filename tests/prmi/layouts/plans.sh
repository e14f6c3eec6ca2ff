#!/bin/bash
# Plans are shared, hold up no other proxy, and fail only their call if they have no room.
. "$(dirname "$0")/lib.sh"

# Each method is called twice, by 2 ranks on 3, with arrays of 1600 bytes.
traces_show_shared_plans_and_bytes() {
    PRMI_TRACE=trace pair 2 3 solo_methods_and_arguments_have_the_same_layouts
    prmi trace trace >table
    cat table
}

# links_have_no_room SIDE
links_have_no_room() {
    local scene=solo_links_that_have_no_room_fail_only_their_call
    local -A most=([caller]=1G [callee]=1G [$1]=1M)
    export SCENES_TIGHT=$1
    PRMI_MAX_ARRAY_BYTES=${most[callee]} start callee mpi_run -n 2 "$scenes" callee 2 2 $scene
    PRMI_MAX_ARRAY_BYTES=${most[caller]} mpi_run -n 2 "$scenes" caller 2 2 $scene
    finish callee
}

test_case traces_show_shared_plans_and_bytes
test_case pair 1 2 solo_calls_of_another_proxy_go_on_while_a_large_plan_is_made
test_case links_have_no_room callee
test_case with PRMI_TRANSPORT=tcp links_have_no_room caller
