# build.sh AUTHORS_SOURCE... -- SUBMISSIONS_SOURCE...
options=(-std=gnu++20 -fno-unreachable-traps -idirafter . -idirafter include -idirafter src)
# With GoogleTest's header first, its precompiled form serves any test.
own=(-include gtest/gtest.h)
objects=()
for source; do
    if [ "$source" = -- ]; then
        own=(-O2)
        continue
    fi
    objects+=("/tmp/${#objects[@]}.o")
    [[ $source == ./[[:alnum:]]* ]] && source=${source#./}
    g++ "${options[@]}" "${own[@]}" -x c++ -c "$source" -o "${objects[-1]}" || exit
done
# No main() runs but the adapter's, and where a name is defined twice the author's comes first.
exec g++ /opt/judgeport/{googletest,last_words}.o "${objects[@]}" -lgmock -lgtest \
    -Wl,--wrap=main,--allow-multiple-definition -o .judgeport/tests
