// Installed by supervisor. `supervisor uninstall --apply` removes it.
// Events go through the shim, which brings the deadline, the spool and `on_failure`. Nothing here may throw by
// accident, since these clients would block the call.
import { spawn, spawnSync } from "node:child_process";
import { homedir } from "node:os";

const SHIM = `${homedir()}/.local/share/supervisor/bin/supervisor-hook`;
const TIMEOUT_MS = 15000;

function heard(printed) {
  try {
    return JSON.parse(printed) ?? {};
  } catch {
    return {};
  }
}

function ask(client, payload) {
  return new Promise((resolve) => {
    const shim = spawn(SHIM, [client], { stdio: ["pipe", "pipe", "ignore"], timeout: TIMEOUT_MS });
    const chunks = [];
    shim.on("error", () => resolve({}));
    shim.on("close", () => resolve(heard(Buffer.concat(chunks).toString())));
    shim.stdout.on("data", (chunk) => chunks.push(chunk));
    shim.stdin.on("error", () => {});
    shim.stdin.end(JSON.stringify(payload));
  }).catch(() => ({}));
}

function askAtOnce(client, payload) {
  return heard(spawnSync(SHIM, [client], { input: JSON.stringify(payload), timeout: TIMEOUT_MS }).stdout);
}

function safely(handler) {
  return async (...given) => {
    try {
      return await handler(...given);
    } catch {
      return undefined;
    }
  };
}

function textOf(parts) {
  return (parts ?? []).flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}
