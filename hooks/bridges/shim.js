// Installed by supervisor. `supervisor uninstall --apply` removes it.
//
// This plugin reports the client's events to supervisor and carries out the replies. The first part is the same for
// every client, and the client's own part follows it in the same file.
//
// Events go through the shim, which brings the deadline, the spool and `on_failure`. A reply is an object that may have
// the texts `refusal`, `question`, `to_agent` and `to_user`.
//
// Nothing here may throw by accident, since these clients would block the call.
import { spawn, spawnSync } from "node:child_process";
import { homedir } from "node:os";

const SHIM = `${homedir()}/.local/share/supervisor/bin/supervisor-hook`;
const TIMEOUT_MS = 15000; // Beyond the shim's own longest deadline.

/** Parses what the shim has printed. Silence, or anything that is not JSON, is an empty reply. */
function parseReply(printed) {
  try {
    return JSON.parse(printed) ?? {};
  } catch {
    return {};
  }
}

/** The shim is told how long we wait, since at a stop it may spend that time on running checks. */
function argumentsOf(clientName, timeout) {
  return [clientName, `--timeout=${timeout / 1000}`];
}

/** Sends a payload to the shim, and resolves to the reply. Any failure gives an empty one, as does an abort. */
function askShim(clientName, payload, { timeout = TIMEOUT_MS, signal } = {}) {
  return new Promise((resolve) => {
    const shim = spawn(SHIM, argumentsOf(clientName, timeout), { stdio: ["pipe", "pipe", "ignore"], timeout, signal });
    const chunks = [];
    shim.on("error", () => resolve({}));
    shim.on("close", () => resolve(parseReply(Buffer.concat(chunks).toString())));
    shim.stdout.on("data", (chunk) => chunks.push(chunk));
    shim.stdin.on("error", () => {}); // Unhandled, a broken pipe would be thrown into the client.
    shim.stdin.end(JSON.stringify(payload));
  }).catch(() => ({}));
}

/** Like `askShim`, but the whole client waits for the reply. This is for events whose handlers it does not await. */
function askShimSync(clientName, payload, timeout) {
  const shim = spawnSync(SHIM, argumentsOf(clientName, timeout), { input: JSON.stringify(payload), timeout });
  return parseReply(shim.stdout);
}

/** Wraps a function so that it resolves to `undefined` where it would throw. */
function safely(handler) {
  return async (...args) => {
    try {
      return await handler(...args);
    } catch {
      return undefined;
    }
  };
}

/** Joins the text parts of a message. */
function textOf(parts) {
  const textParts = (parts ?? []).filter((part) => part.type === "text");
  return textParts.map((part) => part.text).join("\n");
}
