#!/bin/bash
# Weights that come from no file, and so need no NetCDF.
. "$(dirname "$0")/lib.sh"

test_case on_both links
test_case on_both bad_links
test_case on_both shapes
test_case on_both refused read layout 'gives no path' ''
test_case mpi_run -n 1 "$programs/loading"
[[ $NETCDF_SONAME ]] || test_case on_both refused read io 'built without NetCDF' "$samples/cdo_con.nc"
