# In quotes, a header of the workspace wins over the system's of that name. GCC ignores -iquote for a folder that
# -idirafter has too, so these get a folder of their own.
mkdir /tmp/quoted
for header in {src,include,.}/*.h; do
    if [ -e "/usr/include/${header##*/}" ]; then ln -sf "$PWD/$header" /tmp/quoted; fi
done
