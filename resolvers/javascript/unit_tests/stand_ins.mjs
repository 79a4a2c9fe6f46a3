// The lister's hooks for `import`. A module that is missing exports every word of the file that imports it.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export async function resolve(specifier, context, next) {
  try {
    return await next(specifier, context);
  } catch (error) {
    if (error.code !== "ERR_MODULE_NOT_FOUND" || !/^[./]/.test(specifier)) throw error;
    const words = new Set(readFileSync(new URL(context.parentURL), "utf8").match(/[\p{ID_Start}$_][\p{ID_Continue}$]*/gu));
    words.delete("then");
    const file = JSON.stringify(fileURLToPath(new URL(specifier, context.parentURL)));
    const exports = [...words.add("default")].map((word, at) => `const v${at} = all("${word}"); export { v${at} as ${word} };`);
    const source = `const all = globalThis[Symbol.for("stand-in")](${file});${exports.join("")}`;
    return { url: `data:text/javascript,${encodeURIComponent(source)}`, shortCircuit: true };
  }
}
