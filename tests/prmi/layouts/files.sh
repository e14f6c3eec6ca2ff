#!/bin/bash
# Weight files in real calls: the samples, and files that CDO makes now.
. "$(dirname "$0")/lib.sh"
[[ $NETCDF_SONAME ]] || skip "prmi was built without NetCDF"
cp "$top_srcdir"/tests/prmi/weights/samples/*.{nc,txt} .

cat >samples <<'END'
plain cdo_con.nc 36x18 20x12 cdo_con.in.txt cdo_con.expected.txt
plain cdo_con_ocean.nc 36x18 20x12 cdo_con_ocean.in.txt cdo_con_ocean.expected.txt
plain cdo_con_ocean.nc4-deflate.nc 36x18 20x12 cdo_con_ocean.in.txt cdo_con_ocean.expected.txt
plain cdo_con_ocean_destarea.nc 36x18 20x12 cdo_con_ocean_destarea.in.txt cdo_con_ocean_destarea.expected.txt
renormalized cdo_con_ocean_destarea.nc 36x18 20x12 cdo_con_ocean_destarea.in.txt cdo_con_ocean_destarea.over_frac.txt
renormalized cdo_con.nc 36x18 20x12 cdo_con.in.txt cdo_con.expected.txt
plain cdo_con_from_box.nc 8x5 20x12 cdo_con_from_box.in.txt cdo_con_from_box.expected.txt
plain cdo_bil_ocean.nc 36x18 20x12 cdo_bil_ocean.in.txt cdo_bil_ocean.expected.txt
first_order cdo_con2.nc 36x18 20x12 cdo_con.in.txt cdo_con.expected.txt
plain esmf_con2.nc 36x18 20x12 esmf_con2.in.txt esmf_con2.expected.txt
plain esmf_weight_only.nc 36x18 8x5 esmf_weight_only.in.txt esmf_weight_only.expected.txt
plain tempest_fv.nc 96 20x12 tempest_fv.in.txt tempest_fv.expected.txt
END

# print_field OPERATOR... FILE
print_field() {
    cdo -s --double outputf,%.17g,1 -setmissval,nan "$@"
}

# add_remapping METHOD FIELD TARGET-GRID TARGET-SHAPE
add_remapping() {
    local name=$1_$2_$3
    cdo -s "gen$1,$3" "$2.nc" "$name.nc"
    print_field "$2.nc" >"$2.txt"
    print_field "-remap,$3,$name.nc" "$2.nc" >"$name.txt"
    echo "plain $name.nc 72x36 $4 $2.txt $name.txt" >>samples
}

if command -v cdo >/dev/null; then
    cdo -s -b F64 -f nc divc,1000 -topo,r72x36 relief.nc
    cdo -s setrtomiss,0,100 relief.nc ocean.nc
    for field in relief ocean; do
        add_remapping con $field n16 64x32
        add_remapping bil $field r50x25 50x25
        add_remapping dis $field r30x20 30x20
        add_remapping nn $field r100x40 100x40
    done
else
    echo "case skipped: files that CDO makes"
fi

scene=solo_weight_files_give_the_expected_fields
test_case with SCENES_SEED=1 pair 1 1 $scene
test_case with SCENES_SEED=2 PRMI_TRANSPORT=tcp PRMI_FAN_OUT=2 pair 2 5 $scene
test_case with SCENES_SEED=3 PRMI_TRANSPORT=mpi world 3 2 $scene
test_case the_bits_never_change
