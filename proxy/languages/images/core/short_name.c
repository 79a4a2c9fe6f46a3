/* A module for Python. Importing it during start-up makes the script run under the name that was given, as it did up
 * to 3.8. Later versions make the name absolute, and frontends match `File "script.py"` in a traceback.
 *
 * A starter written in Python would need compile(), whose first call costs a tenth of a whole short run. */
#include <Python.h>

extern PyConfig *_Py_GetConfig(void);

PyMODINIT_FUNC PyInit__short_name(void)
{
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "_short_name"};
    PyConfig *config = _Py_GetConfig();
    /* The absolute name is longer, so its buffer has room. */
    if (config->run_filename && config->argv.length && wcslen(config->argv.items[0]) <= wcslen(config->run_filename))
        wcscpy(config->run_filename, config->argv.items[0]);
    return PyModuleDef_Init(&module);
}
