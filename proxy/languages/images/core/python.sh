# Makes conda-forge's Python the only one, and puts back what ordinary programs for 3.8 use.
mkdir /opt/python-for-functions
cp -r /usr/lib/python3/dist-packages/sortedcontainers /opt/python-for-functions
apt-get purge --yes --autoremove python3
for name in /usr/bin/python /usr/bin/python3 /usr/local/bin/python /usr/local/bin/python3; do
    ln -s /opt/python/bin/python3 $name
done
cd /opt/python/lib/python3.14
rm -rf test idlelib
cp /opt/judgeport/sitecustomize.py site-packages
gcc -O2 -Wall -Werror -shared -fPIC -I/opt/python/include/python3.14 -o site-packages/_short_name.so /opt/judgeport/short_name.c
# It names two folders that hold nothing here, and would be read at every start.
rm site-packages/conda-site.pth

cat >>collections/__init__.py <<'END'


def __getattr__(name):
    if name in _collections_abc.__all__:
        return getattr(_collections_abc, name)
    raise AttributeError(f"module 'collections' has no attribute {name!r}")
END
echo 'from math import gcd' >>fractions.py
echo "_default_context._default_context = _concrete_contexts['fork']" >>multiprocessing/context.py
cat >>unittest/case.py <<'END'


TestCase.assertEquals, TestCase.assertNotEquals = TestCase.assertEqual, TestCase.assertNotEqual
TestCase.assertAlmostEquals, TestCase.assertRaisesRegexp = TestCase.assertAlmostEqual, TestCase.assertRaisesRegex
END
cat >>asyncio/__init__.py <<'END'


def get_event_loop():
    try:
        return events.get_event_loop()
    except RuntimeError:
        set_event_loop(loop := new_event_loop())
        return loop
END
sed -i 's/^        if not isinstance(population, _Sequence):/        if isinstance(population, (set, frozenset, type({}.keys()), type({}.items()))):\n            population = tuple(population)\n&/' random.py
python3 -c 'import random; random.sample({1}, 1)'

# The root is read-only, so a module without bytecode would be compiled on every import.
python3 -m compileall -q -j 0 . /opt/python-for-functions
