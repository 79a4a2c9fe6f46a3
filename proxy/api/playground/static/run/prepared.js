// One run on prepared input, as a submission through Judge0's API.

import { call, pause } from "../api.js";
import { element, row } from "../dom.js";
import { duration, figure, note, output, overLimit, size, verdict } from "../results.js";

const FIELDS =
  "fields=status,stdout,stderr,compile_output,message,time,memory,exit_code," +
  "cpu_time_limit,wall_time_limit,memory_limit,max_file_size";
const ACCEPTED = 3;
const POLL_MS = 250;

export function requestFor({ base, id }, source, { stdin, expected }, mayWait) {
  const body = { language_id: id, source_code: source, stdin, expected_output: expected || undefined };
  return { path: mayWait ? `${base}submissions?wait=true&${FIELDS}` : `${base}submissions`, body };
}

/** Judge0 has no status for most limits, so the message tells them. */
function limitOf({ message, cpu_time_limit, wall_time_limit, memory_limit, max_file_size }) {
  if (message === "Time limit exceeded") return overLimit("CPU time", duration(cpu_time_limit * 1000));
  if (message?.startsWith("Time limit exceeded")) return overLimit("Wall time", duration(wall_time_limit * 1000));
  if (message === "Memory limit exceeded") return overLimit("Memory", size(memory_limit * 1024));
  if (message?.startsWith("Output limit exceeded")) return overLimit("Output", size(max_file_size * 1024));
  return null;
}

function resultOf(result) {
  const { status, stdout, stderr, compile_output, message, time, memory, exit_code } = result;
  const [ran, limit] = [time !== null, limitOf(result)];
  return [
    row(
      limit ?? verdict(status.description, status.id === ACCEPTED ? "good" : "bad"),
      ran && [figure("CPU", duration(time * 1000)), figure("Memory", size(memory * 1024))],
      !limit && exit_code && figure("Exit code", `${exit_code}`),
    ),
    !limit && message && element("p", {}, message),
    output("Compiler", compile_output),
    output("Output", stdout),
    output("Standard error", stderr),
    ran && !stdout && !stderr && note("It printed nothing."),
  ];
}

export async function runPrepared({ path, body }, { signal, say }) {
  let result = await call(path, { body, signal });
  const { token } = result;
  while (!(result.status?.id >= ACCEPTED)) {
    await pause(POLL_MS);
    result = await call(`${path.split("?")[0]}/${token}?${FIELDS}`, { signal });
    say(result.status.id === 1 ? "Waiting in the queue…" : "Running…");
  }
  return resultOf(result);
}
