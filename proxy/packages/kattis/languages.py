"""The format's codes for languages: those that a problem allows, and the files that it includes for each."""

from contracts.errors import InputError
from contracts.problems import Beside
from proxy.languages.catalogue import Names
from proxy.packages.kattis.description import Description
from proxy.packages.programs import MAX_SOURCE_BYTES, PYTHON
from proxy.packages.upload import Upload

BY_CODE = {
    "c": ("c", "c-clang"),
    "cpp": ("cpp", "cpp-clang"),
    "csharp": ("csharp", "csharp-mono"),
    "objectivec": ("objective-c",),
    "python3": (*PYTHON, "python-ml"),
    "python3numpy": ("python-ml",),
    "visualbasic": ("vbnet",),
}
"""Where our key is another, or we have several."""
ENTRIES = ("__main__.py", "main.py", "Main.java", "Main.kt", "main.js", "main.php", "main.lisp", "main.cl")


def keys_of(code: str, names: Names) -> tuple[str, ...]:
    language = names.named(code)
    keys = BY_CODE.get(code.lower()) or ((language.key,) if language and language.kind != "project" else ())
    return tuple(key for key in keys if key in names.by_key)


def allowed(upload: Upload, description: Description) -> tuple[str, ...]:
    codes = description.settings.words("languages")
    if not codes or "all" in codes:
        return ()
    if not (keys := tuple(dict.fromkeys(key for code in codes for key in keys_of(code, upload.names)))):
        raise InputError(f"{description.settings.where('languages')} has no language that is served")
    return keys


def included(upload: Upload, description: Description) -> dict[str, Beside]:
    """A file that is too large to be a source is data, and is there only when a submission runs."""
    beside: dict[str, Beside] = {}
    top = upload.top.find("include")
    for folder in top.children() if top else []:
        keys = ("",) if folder.name.lower() == "default" else keys_of(folder.name, upload.names)
        if not keys or not (folder.is_folder or folder.is_missing):
            upload.warn(f"{folder.path!r} is not used, as it is not a folder for a language that is served")
            continue
        files = {
            path: upload.data.kept(file)
            if file.size > MAX_SOURCE_BYTES
            else description.read(file, MAX_SOURCE_BYTES, len(keys))
            for path, file in folder.files().items()
        }
        entry = next((path for path in ENTRIES if path in files), None) if all(keys) else None
        beside |= dict.fromkeys(keys, Beside(files=files, entry=entry))
    return beside
