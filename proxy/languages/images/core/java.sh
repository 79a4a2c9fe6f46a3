# Makes the caches that javac and a Java program start from.
mkdir /opt/java /tmp/java
cd /tmp/java
java=(java -XX:+UseSerialGC -XX:-UsePerfData -Xmx300m)

# With profiles in its cache, the JVM would compile more of javac than one source repays. The cache holds no machine
# code either, which another processor might not run.
"${java[@]}" -XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-AOTRecordTraining -XX:-AOTAdapterCaching \
    -XX:AOTCacheOutput=/opt/java/javac.aot \
    com.sun.tools.javac.Main -encoding UTF-8 -proc:none -d /tmp/classes /opt/judgeport/Training.java

# The JDK's own list of classes and those of one run, linked ahead. The archive has only the library's classes, so it
# suits any class path, and no profiles, so a program is compiled by what it does itself.
seq 3 | "${java[@]}" -Xshare:off -XX:DumpLoadedClassList=used -cp /tmp/classes Training >/dev/null
sed -E '/Training/d; s/ id: [0-9]+$//' /usr/lib/jvm/java-25-openjdk-*/lib/classlist used | awk '!seen[$0]++' >classes
"${java[@]}" -Xshare:dump -XX:+AOTClassLinking -XX:SharedClassListFile=classes -XX:SharedArchiveFile=/opt/java/run.jsa
"${java[@]}" -Xshare:on -XX:SharedArchiveFile=/opt/java/run.jsa -cp /tmp/classes Training </dev/null >/dev/null
