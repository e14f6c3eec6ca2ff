#!/bin/bash
# Small weight files in other formats and types, and with each kind of damage. All are edits of one text.
. "$(dirname "$0")/lib.sh"
[[ $NETCDF_SONAME ]] || skip "prmi was built without NetCDF"
command -v ncgen >/dev/null || skip "ncgen is missing"

cat >base.cdl <<'END'
netcdf base {
dimensions:
    n_a = 6 ; n_b = 4 ; n_s = 5 ;
    one = 1 ; two = 2 ; three = 3 ; four = 4 ; eight = 8 ;
variables:
    int src_grid_dims(two) ;
    int dst_grid_dims(one) ;
    int col(n_s) ;
    int row(n_s) ;
    double S(n_s) ;
    :map_method = "Bilinear remapping" ;
data:
    src_grid_dims = 3, 2 ;
    dst_grid_dims = 4 ;
    col = 1, 2, 3, 5, 6 ;
    row = 4, 1, 1, 2, 3 ;
    S = 0.5, 0, -2, 0.25, 1 ;
}
END
links=$'0 2 -2\n1 4 0.25\n2 5 1\n3 0 0.5'
as_scrip='s/n_a/src_grid_size/; s/n_b/dst_grid_size/; s/col/src_address/; s/row/dst_address/
    s/S(n_s)/remap_matrix(n_s, one)/; s/S =/remap_matrix =/'
no_shapes='/grid_dims/d'
no_sizes='/grid_dims/d; s/n_a = 6 ; n_b = 4 ;//'

# make_file FORMAT EDIT: writes variant.nc. ncgen's own CDF-5 has no 64-bit integers, so that one is a copy.
make_file() {
    rm -f variant.nc
    sed "$2" base.cdl >variant.cdl
    if [[ $1 == cdf5 ]]; then
        ncgen -k nc4 -o original.nc variant.cdl
        nccopy -k cdf5 original.nc variant.nc
    else
        ncgen -k "$1" -o variant.nc variant.cdl
    fi
}

# reads FORMAT EDIT [SOURCE-SHAPE TARGET-SHAPE]
reads() {
    make_file "$1" "$2"
    on 3 list "${method:-read}" variant.nc "${3-3x2}" "${4-4}" >list
    expect_equal "$links" "$(sort list)"
}

# refuses io|layout WORDS FORMAT EDIT
refuses() {
    make_file "$3" "$4"
    on 3 refused "${method:-read}" "$1" "$2" variant.nc
}

survives_damage() {
    make_file "$1" "$2"
    on 1 spoiled variant.nc
    on 1 cut variant.nc
}

has_more_ranks_than_links() {
    make_file nc3 's/n_s = 5/n_s = 1/; s/col = .*/col = 6 ;/; s/row = .*/row = 4 ;/; s/S = .*/S = 2 ;/'
    expect_equal '3 5 2' "$(on 3 list read variant.nc 3x2 4)"
}

reaches_the_last_address() {
    make_file nc4 "$no_sizes; s/int col/int64 col/; s/5, 6 ;/5, 4294967296 ;/"
    on 1 list read variant.nc '' '' >list
    expect_match '^2 4294967295 1$' list
}

# The last weight of the file becomes a signalling NaN.
springs_no_trap() {
    make_file nc3 's/double S/float S/'
    truncate -s -4 variant.nc
    printf '\x7f\xa0\0\0' >>variant.nc
    on 1 refused read io "'S' is nan for link 5" variant.nc
}

for format in nc3 nc6 cdf5 nc4 nc7; do
    test_case reads $format ''
done
test_case reads nc3 "$as_scrip"
test_case reads nc3 's/double S/float S/; s/int col/short col/; s/int row/byte row/'
test_case reads cdf5 's/int col/int64 col/; s/int row/uint64 row/'
test_case reads nc4 's/int col/ubyte col/; s/int row/uint row/; s/int src/ushort src/'
test_case reads nc3 's/n_s = 5/n_s = UNLIMITED/; s/int col/short col/'
test_case reads nc3 's/S(n_s) ;/& S:_FillValue = NaN ;/'
test_case reads nc3 's/S(n_s) ;/& S:_FillValue = 0. ;/'
test_case reads nc3 's/n_a = 6 ; n_b = 4 ;//'
test_case reads nc3 "$no_sizes" '' ''
test_case reads nc3 "$no_shapes" 6 4
test_case on 1 file_shapes variant.nc 2x3 2x2 7 2x3
test_case has_more_ranks_than_links
test_case reaches_the_last_address

test_case refuses layout 'three weights' nc3 's/S(n_s) ;/& double S2(n_s, two) ;/'
method=readFirstOrder test_case reads nc3 's/S(n_s) ;/& double S2(n_s, two) ;/'
method=readFirstOrder test_case refuses layout 'four weights' nc3 's/S(n_s) ;/& double S2(n_s, three) ;/'
method=readFirstOrder test_case refuses layout '2 weights' nc3 "$as_scrip; s/n_s, one/n_s, two/"
test_case refuses layout 'largest area fraction' nc4 's/:map_method = .*/string :map_method = "largest area fraction" ;/'
test_case refuses layout "too large a grid in 'src_grid_dims'" nc3 's/= 3, 2/= 65536, 65537/'
test_case refuses layout "too large a grid in 'n_a'" nc4 "$no_shapes; s/n_a = 6/n_a = 4294967297LL/"

test_case refuses io "'col' is 7 for link 5, but addresses go from 1 to 6" nc3 's/5, 6 ;/5, 7 ;/'
test_case refuses io "'row' is 0 for link 2" nc3 's/4, 1, 1/4, 0, 1/'
test_case refuses io "'row' is -1 for link 1" nc3 "$no_sizes; s/row = 4/row = -1/"
test_case refuses io "'col' is 4294967297" nc4 "$no_sizes; s/int col/int64 col/; s/5, 6 ;/5, 4294967297 ;/"
test_case refuses io "'col' was never written for link 5" nc4 "$no_sizes; s/int col/uint col/; s/5, 6 ;/5, _ ;/"
test_case refuses io "'row' was never written for link 1" nc3 '/row =/d; /col =/d; /S =/d'
test_case refuses io "'S' was never written for link 1" nc4 '/S =/d'
test_case refuses io "'S' was never written for link 5" nc3 's/double S/float S/; s/0.25, 1/0.25, _/'
test_case refuses io "'S' was never written for link 4" nc3 's/S(n_s) ;/& S:_FillValue = -999. ;/; s/0.25/_/'
test_case refuses io 'all its weights are 0' nc3 's/S = .*/S = 0, 0, 0, 0, 0 ;/'
test_case refuses io 'all its weights are 0' nc4 's/S(n_s) ;/& S:_NoFill = "true" ;/; /S =/d'
test_case refuses io "'S' is nan for link 4" nc3 's/0.25/NaN/'
test_case refuses io "'S' is -inf for link 3" nc3 's/-2/-Infinity/'
test_case springs_no_trap

test_case refuses io 'has no links' nc3 's/n_s = 5/n_s = UNLIMITED/; /row =/d; /col =/d; /S =/d'
test_case refuses io 'not a weight file' nc3 '/row/d; /col/d; / S/d'
test_case refuses io "no variable 'S'" nc3 '/ S/d'
test_case refuses io "no variable 'dst_address'" nc3 "/row/d; $as_scrip"
test_case refuses io "'S' has rank 2, not 1" nc3 's/S(n_s)/S(n_s, one)/'
test_case refuses io "'row' has rank 0, not 1" nc3 's/row(n_s)/row/; /row =/d'
test_case refuses io "'row' has 8 links, but 'S' has 5" nc3 's/row(n_s)/row(eight)/'
test_case refuses io "'col' is not of an integer type" nc3 's/int col/float col/'
test_case refuses io "'S' is not of a real type" nc3 's/double S/short S/'
test_case refuses io "'src_grid_dims' is 3 x 3, but 'n_a' is 6" nc3 's/= 3, 2/= 3, 3/'
test_case refuses io "'src_grid_dims' has a length of -3" nc3 's/= 3, 2/= -3, -2/'
test_case refuses io "'src_grid_dims' was never written" nc3 '/src_grid_dims =/d'
test_case refuses io "'src_grid_dims' has 8 lengths" nc3 's/dims(two)/dims(eight)/'
test_case refuses io "'n_a' is 0" nc3 "$no_shapes; s/n_a = 6/n_a = UNLIMITED/"

test_case survives_damage nc3 "$no_shapes"
test_case survives_damage nc6 "$as_scrip"
test_case survives_damage cdf5 ''
test_case survives_damage nc3 's/n_s = 5/n_s = UNLIMITED/; s/int col/short col/'
