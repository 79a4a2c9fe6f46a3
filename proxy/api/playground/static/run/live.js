// One run in the terminal, over the WebSocket of live runs.

import { call, connect } from "../api.js";
import { element, row } from "../dom.js";
import { duration, figure, overLimit, size, verdict } from "../results.js";

const COMPLETED = 4999;
const MESSAGE_BYTES = 2 ** 20;
const PIECES = /.{1,16384}/gsu; // a long paste goes as several messages, each of whole characters
const CTRL_C = "\x03";
const STAGES = { compile: "Compiling…", run: "Running. Type in the terminal." };

async function limitOf({ limit, wall_time }) {
  const { limits } = await call("api/v1/info");
  const [name, value] = {
    cpu_time: ["CPU time", duration(limits.cpu_time_limit_secs * 1000)],
    wall_time: ["Wall time", duration(wall_time)],
    idle_time: ["Idle time"],
    memory: ["Memory", size(limits.memory_max)],
    processes: ["Process", limits.pids_max],
    output: ["File size"],
  }[limit];
  return overLimit(name, value);
}

function verdictOf(exit) {
  const { stage, code, signal, limit } = exit;
  if (stage === "compile") return verdict("Compilation Error", "bad");
  if (limit) return limitOf(exit);
  if (signal === "SIGINT") return verdict("Interrupted", "warn");
  return code === 0 ? verdict("Finished", "good") : verdict(`Runtime Error${signal ? ` (${signal})` : ""}`, "bad");
}

const resultOf = async (exit) => [
  row(
    await verdictOf(exit),
    exit.stage === "run" && [figure("CPU", duration(exit.cpu_time)), figure("Memory", size(exit.memory))],
    exit.code && figure("Exit code", `${exit.code}`),
  ),
  exit.message && (!exit.limit || exit.stage === "compile") && element("p", {}, exit.message),
];

/** Resolves to what is shown when the program ends. `stop` has to abort the signal, which ends the program. */
export async function runLive(language, source, { signal, say }, stop) {
  const init = { type: "init", language: language.key, version: "*", files: [{ content: source }], tty: true };
  if (new Blob([JSON.stringify(init)]).size > MESSAGE_BYTES - 100) {
    throw new Error("A program in the terminal may be 1 MiB at most. Run this one on prepared input.");
  }
  const terminal = await import("./terminal.js").catch(() => {
    throw new Error("The terminal cannot be loaded. Check that the server is up, and reload the page.");
  });
  const socket = await connect("api/v2/connect", signal);

  const send = (message) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message));
  let stage, exit;
  const listener = {
    resized: () => send({ type: "resize", ...terminal.size() }),
    typed(text) {
      if (text === CTRL_C && stage !== "run") return stop();
      for (const data of text.toWellFormed().match(PIECES) ?? []) send({ type: "data", stream: "stdin", data });
    },
  };
  send({ ...init, ...terminal.size() });
  terminal.attach(listener);
  try {
    return await new Promise((resolve, reject) => {
      socket.onmessage = ({ data }) => {
        const message = JSON.parse(data);
        if (message.type === "data") terminal.write(message.data);
        else if (message.type === "stage") say(STAGES[(stage = message.stage)]);
        else if (message.type === "exit") exit = message;
        else if (message.type === "error") reject(new Error(message.message));
      };
      socket.onclose = ({ code, reason }) => {
        if (code === COMPLETED) resolve(resultOf(exit));
        else reject(new Error(`The connection to the server was lost${reason && `: ${reason}`}.`));
      };
      signal.addEventListener("abort", reject);
    });
  } finally {
    socket.close();
    terminal.detach(listener);
  }
}
