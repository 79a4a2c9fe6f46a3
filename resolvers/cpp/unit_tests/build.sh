# build.sh AUTHORS_SOURCE... -- SUBMISSIONS_SOURCE...
source .judgeport/quoted.sh
options=(-std=gnu++20 -fno-unreachable-traps -iquote /tmp/quoted -idirafter . -idirafter include -idirafter src)
# With GoogleTest's header first, its precompiled form serves any test.
own=(-include gtest/gtest.h)
objects=() authors=/ count=0
for source; do
    if [ "$source" = -- ]; then
        own=(-O2)
        continue
    fi
    object=/tmp/$((count++)).o name=${source##*/} is_spare=
    [[ $source == ./[[:alnum:]]* ]] && source=${source#./}
    g++ "${options[@]}" "${own[@]}" -x c++ -c "$source" -o $object || exit
    # No main() runs but the adapter's, so there may be any number of them.
    if [[ $(nm -g $object) == *" T main"?($'\n'*) ]]; then
        objcopy --weaken-symbol=main $object || exit
        is_spare=1
    fi
    [[ $authors == */"$name"/* ]] && is_spare=1
    # A student's own program, or copy of an author's source, is linked only if something needs it.
    if [ "$own" = -O2 ] && [ $is_spare ]; then
        ar rc /tmp/spare.a $object || exit
    else
        objects+=($object)
    fi
    [ "$own" = -O2 ] || authors+=$name/
done
[ -e /tmp/spare.a ] && objects+=(/tmp/spare.a)
exec g++ /opt/judgeport/{googletest,last_words}.o "${objects[@]}" -lgmock -lgtest -Wl,--wrap=main -o .judgeport/tests
