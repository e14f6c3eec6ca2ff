#!/bin/bash
# Weight files as CDO, ESMF and TempestRemap write them, whole and cut short; and paths that are no such file.
. "$(dirname "$0")/lib.sh"
[[ $NETCDF_SONAME ]] || skip "prmi was built without NetCDF"
cp "$samples"/*.nc "$samples"/*.txt .
chmod u+w ./*

# maps METHOD NAME SOURCE-SHAPE TARGET-SHAPE [NAME OF THE FIELDS]
maps() {
    on_both product "$1" "$2.nc" "$3" "$4" "${5:-$2}".{in,expected}.txt
}

# More links than a rank reads at once.
maps_as_cdo_does() {
    cdo -s -b F64 -f nc random,r360x180 field.nc
    cdo -s genbil,r320x160 field.nc large.nc
    cdo -s outputf,%.17g,1 field.nc >large.in.txt
    cdo -s --double outputf,%.17g,1 -remap,r320x160,large.nc field.nc >large.expected.txt
    maps read large 360x180 320x160
}

no_length_passes() {
    cp "$2" cut.nc
    on "$1" cut cut.nc
}

# libnetcdf would take these for URLs, or rewrite them.
reads_the_local_file() {
    mkdir -p "$(dirname "$1")"
    cp tempest_fv.nc "$1"
    on 1 product read "$1" 96 20x12 tempest_fv.{in,expected}.txt
}

threads_read_in_silence() {
    mpi_run -n 1 "$programs/loading" "$1" >output 2>&1 || fail "$(cat output)"
    expect_equal '' "$(cat output)"
}

test_case maps read cdo_con 36x18 20x12
test_case maps read cdo_con_ocean 36x18 20x12
test_case maps read cdo_con_ocean.nc4-deflate 36x18 20x12 cdo_con_ocean
test_case maps read cdo_con_ocean_destarea 36x18 20x12
test_case maps read cdo_con_from_box 8x5 20x12
test_case maps read cdo_bil_ocean 36x18 20x12
test_case maps read esmf_con2 36x18 20x12
test_case maps read esmf_weight_only '' ''
test_case maps read tempest_fv 96 20x12
test_case maps readFirstOrder cdo_con2 36x18 20x12 cdo_con
test_case maps readFirstOrder esmf_con2 36x18 20x12
! command -v cdo >/dev/null || test_case maps_as_cdo_does

test_case on_both refused read layout 'three weights for each link' cdo_con2.nc
for method in read readFirstOrder; do
    test_case on_both refused $method layout 'four weights for each link' cdo_bic.nc
    test_case on_both refused $method layout 'largest area fraction' cdo_laf.nc
done

test_case on 1 file_shapes cdo_con.nc 36x18 20x12 18x36 240
test_case on 1 file_shapes tempest_fv.nc 16x6 20x12 16x5 12x20

test_case on 3 refused read layout 'different weight files' cdo_con.nc cdo_con_from_box.nc
test_case on 3 refused read layout 'different weight files' cdo_con_ocean.nc cdo_con_ocean_destarea.nc
test_case on 3 refused read io 'No such file' cdo_con.nc absent.nc
test_case on 3 refused read layout 'rank 2 gives no path' cdo_con.nc ''

mkfifo fifo.nc
mkdir folder.nc
test_case on_both refused read io 'not a regular file' fifo.nc
test_case on_both refused read io 'it is a folder' folder.nc
test_case on_both refused read io 'not a NetCDF file' cdo_con.in.txt
test_case on 1 refused read io 'not a URL' "file://$work/cdo_con.nc#mode=bytes"
test_case reads_the_local_file 'file://a/b.nc#mode=nczarr,file'
test_case reads_the_local_file ' a\b.nc'

test_case no_length_passes 1 cdo_con.nc
test_case no_length_passes 3 esmf_weight_only.nc
test_case no_length_passes 1 tempest_fv.nc
test_case no_length_passes 3 cdo_con_ocean.nc4-deflate.nc

test_case threads_read_in_silence cdo_con.nc
test_case threads_read_in_silence tempest_fv.nc
