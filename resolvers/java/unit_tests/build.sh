# build.sh RESOURCE... -- SOURCE...: of the files that are no sources, only the author's reach the class path.
classes=.judgeport/classes
mkdir $classes
while [ "$1" != -- ]; do
    install -D -m 644 "$1" "$classes/${1#*/resources/}"
    shift
done
shift
# A name keeps its ./ where javac would read an option into it.
sources=()
for source; do
    [[ $source == ./[[:alnum:]]* ]] && source=${source#./}
    sources+=("$source")
done
[ $# = 0 ] || exec java -XX:TieredStopAtLevel=1 -XX:NewRatio=2 -XX:AOTCache=/opt/java/javac.aot -Xlog:disable \
    com.sun.tools.javac.Main -encoding UTF-8 -proc:none -cp /opt/junit/junit.jar -d $classes "${sources[@]}"
