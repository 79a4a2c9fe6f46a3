// Runs while the image is built. Every Node.js starts from the heap that it leaves, in which the modules for
// reading lines and printing are loaded and compiled.
const { PassThrough } = require("stream");
require("net");
require("fs").ReadStream;

const input = new PassThrough();
const { log } = new console.Console(new PassThrough());
require("readline").createInterface({ input }).on("line", (line) => log("%s", line, 1, [1.5], { line }));
input.end("a\nb\n");
