// What an author has dropped or chosen, as a package: {name, body}, where `body` resolves to a Blob.

const LEFT_OUT = new Set([".git", ".hg", ".svn", ".venv", ".idea", ".vscode", ".DS_Store", "__MACOSX", "__pycache__"]);
const MAX_BYTES = 2 ** 31;
const [ZIP, JSON_TYPE] = ["application/zip", "application/json"];
const TYPES = { zip: ZIP, kpp: ZIP, json: JSON_TYPE };

const typeOf = (name) => TYPES[name.split(".").at(-1).toLowerCase()];

/** Each of `files` is {path, file}. They are wrapped in one folder, or one with only `sample` would lose that name. */
async function zipOf(files) {
  if (files.reduce((total, { file }) => total + file.size, 0) > MAX_BYTES)
    throw new Error("A package may be 2 GiB at most.");
  const { downloadZip } = await import("../vendor/zip.js");
  const zip = await downloadZip(files.map(({ path, file }) => ({ name: `package/${path}`, input: file }))).blob();
  return zip.slice(0, zip.size, ZIP);
}

async function filesUnder(entry, path) {
  if (LEFT_OUT.has(entry.name)) return [];
  if (entry.isFile) return [{ path, file: await new Promise((resolve, reject) => entry.file(resolve, reject)) }];
  const [reader, files] = [entry.createReader(), []];
  for (;;) {
    const children = await new Promise((resolve, reject) => reader.readEntries(resolve, reject)); // some at a time
    if (!children.length) return files.flat();
    for (const child of children) files.push(await filesUnder(child, path ? `${path}/${child.name}` : child.name));
  }
}

function ofFile(file) {
  const name = file.name.toLowerCase() === "problem.json" ? "" : file.name.replace(/\.[^.]*$/, "");
  if (!typeOf(file.name)) throw new Error(`${file.name} is not a zip or JSON. For loose files, give their folder.`);
  return { name, body: async () => file.slice(0, file.size, typeOf(file.name)) };
}

/** From a file chooser, of one file or of a folder. */
export function ofChosen(files) {
  if (!files[0].webkitRelativePath) return ofFile(files[0]);
  const listed = files.map((file) => ({ file, parts: file.webkitRelativePath.split("/") }));
  const kept = listed.filter(({ parts }) => !parts.some((part) => LEFT_OUT.has(part)));
  return {
    name: listed[0].parts[0],
    body: () => zipOf(kept.map(({ file, parts }) => ({ file, path: parts.slice(1).join("/") }))),
  };
}

/** A drop can be read only during its event. */
export const droppedIn = ({ items }) =>
  [...items]
    .filter(({ kind }) => kind === "file")
    .map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));

export const isPackage = ({ entry, file }) => entry?.isDirectory || typeOf(file.name) === ZIP;

/** Several things that are dropped together are the contents of one package. */
export function ofDropped(dropped) {
  const [{ entry, file }] = dropped;
  if (dropped.length === 1)
    return entry?.isDirectory
      ? { name: entry.name, body: async () => zipOf(await filesUnder(entry, "")) }
      : ofFile(file);
  const listed = () => Promise.all(dropped.map((each) => filesUnder(each.entry, each.entry.name)));
  return { name: "", body: async () => zipOf((await listed()).flat()) };
}
