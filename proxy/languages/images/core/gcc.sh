# Prepares GCC for programs that were written for versions 7 to 9, and for quick compiles.
include=$(echo /usr/include/c++/*)
libraries=$(dirname "$(g++ -print-libgcc-file-name)")

# Newer headers include fewer of each other, and programs rely on what the older ones brought.
bring() {
    printf '#if __cplusplus >= 201103L\n'
    printf '#include <%s>\n' "$@"
    printf '#endif\n'
}
bring cstdint >>"$include/bits/char_traits.h"
bring cstdint limits utility >>"$include/algorithm"
bring cstdint array utility >>"$include/tuple"
bring cstdint >>"$include/vector"

# After `#pragma GCC target`, an implicit destructor keeps the default target, and cannot inline these.
sed -i -E 's/__attribute__ ?\(\(__always_inline__\)\)|\[\[__gnu__::__always_inline__\]\]//' \
    "$include"/bits/{allocator,new_allocator}.h
# The library lacks the members that C++20 added to them, so a program that does not inline those must have its own.
sed -i '/extern template class allocator</d' "$include/bits/allocator.h"

printf '#include <regex>\ntemplate class std::__detail::_Compiler<std::regex_traits<char>>;\n' |
    g++ -O2 -fPIC -x c++ -c -o regex-compiler.o - &
regex=$!
gcc -O2 -fPIC -Wall -Werror -c -o /opt/judgeport/last_words.o /opt/judgeport/last_words.c
# A static library serves both ways to link, and adds nothing to a program that does not use it.
shared=$(readlink -f "$libraries/libstdc++.so")
rm "$libraries/libstdc++.so"
echo "INPUT($libraries/libjudgeport-regex.a $shared)" >"$libraries/libstdc++.so"
wait $regex
ar rcs "$libraries/libjudgeport-regex.a" regex-compiler.o
ar rs "$libraries/libstdc++.a" regex-compiler.o
cat /opt/judgeport/regex.h >>"$include/regex"

# GCC refuses a precompiled header that so much as names a macro of the command's, and -pthread defines _REENTRANT.
# That means nothing to C++, so its mention moves to a file that C++ does not read.
reentrant='/^#if ((!defined _POSIX_C_SOURCE || (_POSIX_C_SOURCE - 0) < 199506L)/,/^#endif/'
sed -n "${reentrant}p" /usr/include/features.h >/usr/include/features-reentrant.h
grep -q _REENTRANT /usr/include/features-reentrant.h
sed -i "${reentrant}c#ifndef __cplusplus\\n# include <features-reentrant.h>\\n#endif" /usr/include/features.h

# GCC uses the first file in a .gch folder beside the header that suits the command's flags.
# Every level from -O1 up is served by the -O2 file, and a file made with -g serves a command without it too.
header=$(echo /usr/include/*/c++/*/bits/stdc++.h)
mkdir "$header.gch"
export header
printf '%s\n' {gnu,c}++{20,17}" -O2" {c++20,c++17,gnu++17}" -O0" c++{14,11}" -O2" |
    xargs -P "$(nproc)" -L 1 sh -c 'g++ -g -std=$0 $1 -x c++-header "$header" -o "$header.gch/$0$1"'
