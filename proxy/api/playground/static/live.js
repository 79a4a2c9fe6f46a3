// One run in the terminal, over the WebSocket of live runs.

import { connect } from "./api.js";
import { element } from "./dom.js";
import { duration, figure, size, verdict } from "./results.js";

const COMPLETED = 4999;
const MESSAGE_BYTES = 2 ** 20;
const PIECES = /.{1,16384}/gsu; // a long paste goes as several messages, each of whole characters
const CTRL_C = "\x03";
const STAGES = { compile: "Compiling…", run: "Running. Type in the terminal." };
const LIMITS = {
  cpu_time: "Time Limit Exceeded",
  wall_time: "Time Limit Exceeded",
  idle_time: "Idle Too Long",
  memory: "Memory Limit Exceeded",
  processes: "Process Limit Exceeded",
  output: "Output Limit Exceeded",
};

function verdictOf({ stage, code, signal, limit }) {
  if (stage === "compile") return verdict("Compilation Error", "bad");
  if (limit) return verdict(LIMITS[limit], "bad");
  if (signal === "SIGINT") return verdict("Interrupted", "warn");
  return code === 0 ? verdict("Finished", "good") : verdict(`Runtime Error${signal ? ` (${signal})` : ""}`, "bad");
}

const resultOf = (exit) => [
  element(
    "div",
    { className: "row" },
    verdictOf(exit),
    exit.stage === "run" && [figure("CPU", duration(exit.cpu_time)), figure("Memory", size(exit.memory))],
    exit.code && figure("Exit code", `${exit.code}`),
  ),
  exit.message && element("p", {}, exit.message),
];

const stopped = () => element("div", { className: "row" }, verdict("Stopped", "warn"));

/** Resolves to what is shown when the program ends, or when `stopper` is aborted. `say` takes each state before. */
export async function runLive(language, source, stopper, say) {
  const init = { type: "init", language: language.liveAs, version: "*", files: [{ content: source }], tty: true };
  if (new Blob([JSON.stringify(init)]).size > MESSAGE_BYTES - 100) {
    throw new Error("A program in the terminal may be 1 MiB at most. Run this one on prepared input.");
  }
  say("Starting…");
  const terminal = await import("./terminal.js").catch(() => {
    throw new Error("The terminal cannot be loaded. Check that the server is up, and reload the page.");
  });
  const socket = await connect("api/v2/connect", stopper.signal);
  if (!socket) return stopped();

  const send = (message) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message));
  let stage, exit;
  const listener = {
    resized: () => send({ type: "resize", ...terminal.size() }),
    typed(text) {
      if (text === CTRL_C && stage !== "run") return stopper.abort();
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
      stopper.signal.onabort = () => resolve(stopped());
    });
  } finally {
    socket.close(); // which ends the program
    terminal.detach(listener);
  }
}
