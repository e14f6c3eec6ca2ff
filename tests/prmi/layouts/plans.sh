#!/bin/bash
# Plans are shared, hold up no other proxy, and fail only their call if they have no room.
. "$(dirname "$0")/lib.sh"

# Each method is called twice, by 2 ranks on 3, with arrays of 1600 bytes. The columns are: sent, received, made, shared.
traces_show_shared_plans_and_bytes() {
    PRMI_TRACE=trace pair 2 3 solo_methods_and_arguments_have_the_same_layouts
    prmi trace trace >table
    sed -n '/ SIDE /,$s/^field.Model.//p' table | awk '{ print $1, $2, $3, $4, $5, $6 }' >counts
    diff - counts <<'END'
put1 caller 3200 0 2 0
put1 callee 0 3200 3 0
oneway_put1 caller 3200 0 0 2
oneway_put1 callee 0 3200 0 3
put1_tl caller 6400 0 0 2
put1_tl callee 0 6400 0 3
turn1 caller 3200 3200 2 2
turn1 callee 3200 3200 3 3
alike1 caller 6400 3200 2 4
alike1 callee 3200 6400 3 6
END
}

# In get2, each of 2 ranks wants 2 x 3 doubles, twice. The result of get1 is larger than any array that the library
# may create.
only_the_wanted_indices_travel() {
    local scene=solo_places_get_their_indices_with_no_array_between
    start callee mpi_run -n 3 "$scenes" callee 2 3 $scene
    PRMI_TRACE=wanted PRMI_MAX_ARRAY_BYTES=1M mpi_run -n 2 "$scenes" caller 2 3 $scene
    finish callee
    prmi trace wanted >table
    expect_match '^field.Model.get2 +caller +0 +192 ' table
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
test_case only_the_wanted_indices_travel
test_case pair 1 2 solo_calls_of_another_proxy_go_on_while_a_large_plan_is_made
test_case with PRMI_MAX_HEADER_BYTES=1M pair 2 1 solo_into_ends_with_a_call_that_cannot_be_packed
test_case with PRMI_TRANSPORT=mpi world 2 2 solo_a_server_goes_into_mpi_before_its_results_are_asked_for
test_case links_have_no_room callee
test_case with PRMI_TRANSPORT=tcp links_have_no_room caller
