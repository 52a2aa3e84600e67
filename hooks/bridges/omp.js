// The part for oh-my-pi, which calls this function with its API for extensions.
export default function supervisor(pi) {
  const FIRST_ENTRIES = 20; // A subagent's session says near its start that it is one.
  const SESSION_ID_IN_PATH = /_([0-9a-f-]{36})/; // A session's files are named for its time, "_" and its UUID.
  const STOP_TIMEOUT_MS = 29000; // For `run_checks`. oh-my-pi gives up on a handler after 30 seconds.
  const pendingHints = []; // They go to the agent with the next prompt or result.

  /** Returns the members of a payload that say whose event it is. A subagent reports under its main session. */
  function identityOf({ sessionManager }) {
    const id = sessionManager.getSessionId();
    const firstEntries = sessionManager.getEntries().slice(0, FIRST_ENTRIES);
    const subagentInit = firstEntries.find((entry) => entry.type === "session_init");
    if (!subagentInit) return { session_id: id };
    // A subagent's file, and that of a subagent's subagent, lies under the main session's id.
    const mainId = sessionManager.getHeader()?.parentSession?.match(SESSION_ID_IN_PATH)?.[1];
    if (!mainId) return { session_id: id };
    return { session_id: mainId, agent_id: id, agent_type: subagentInit.agent };
  }

  /** Reports a moment, delivers the reply's hints, and returns the reply. */
  async function report(context, moment, members, limits) {
    const identity = identityOf(context);
    // A subagent never has a screen of its own, so the main agent's tells whether a user is there.
    if (!identity.agent_id) globalThis.supervisorHasUI = context.hasUI;
    const headless = !globalThis.supervisorHasUI;
    const payload = { ...identity, hook_event_name: moment, cwd: context.cwd, headless, ...members };
    const reply = await askShim("omp", payload, limits);
    if (reply.to_user) tellUser(context, reply.to_user);
    if (reply.to_agent) pendingHints.push(reply.to_agent);
    return reply;
  }

  function tellUser(context, text) {
    if (context.hasUI) context.ui.notify(text, "warning");
    else console.error(text);
  }

  /** Puts a question to the user. If there is no screen, or asking fails, they have not agreed. */
  async function userAgrees(context, question) {
    if (!context.hasUI) return false;
    const confirm = safely(() => context.ui.confirm("supervisor", question));
    return confirm();
  }

  function takeHints() {
    return pendingHints.splice(0).join("\n");
  }

  function callMembers(event) {
    return { tool_name: event.toolName, tool_use_id: event.toolCallId, tool_input: event.input };
  }

  /** Whether a call is a subagent's way to stop: it hands in its answer with the tool `yield`. */
  function isSubagentStop(event) {
    return event.toolName === "yield";
  }

  function yieldedAnswer(event) {
    const data = event.input?.data;
    if (typeof data === "string") return data;
    return JSON.stringify(data ?? event.input);
  }

  async function onStart(_event, context) {
    const isResumed = context.sessionManager.getEntries().some((entry) => entry.type === "message");
    const moment = identityOf(context).agent_id ? "SubagentStart" : "SessionStart";
    await report(context, moment, { source: isResumed ? "resume" : "startup" });
  }

  async function onCompacted(_event, context) {
    await report(context, "PostCompact");
  }

  async function onPrompt({ prompt }, context) {
    await report(context, "UserPromptSubmit", { prompt });
    const hints = takeHints();
    if (hints) return { message: { customType: "supervisor", content: hints, display: false } };
  }

  async function onToolCall(event, context) {
    let reply;
    if (isSubagentStop(event)) {
      reply = await report(context, "SubagentStop", { last_assistant_message: yieldedAnswer(event) });
    } else {
      reply = await report(context, "PreToolUse", callMembers(event));
    }
    if (reply.refusal) return { block: true, reason: reply.refusal };
    if (reply.question && !(await userAgrees(context, reply.question))) {
      return { block: true, reason: `${reply.question} The user has not agreed.` };
    }
  }

  async function onToolResult(event, context) {
    if (isSubagentStop(event)) return;
    const { content, details, isError } = event;
    const response = { content: content.filter((part) => part.type === "text"), details, isError };
    await report(context, "PostToolUse", { ...callMembers(event), tool_response: response });
    const hints = takeHints();
    if (hints) return { content: [...content, { type: "text", text: hints }] };
  }

  async function onStop(event, context) {
    const message = textOf(event.last_assistant_message?.content);
    const limits = { timeout: STOP_TIMEOUT_MS, signal: event.signal }; // The user's interrupt ends the checks too.
    const { refusal } = await report(context, "Stop", { last_assistant_message: message }, limits);
    if (refusal) return { decision: "block", reason: refusal };
  }

  pi.on("session_start", safely(onStart));
  pi.on("session_switch", safely(onStart));
  pi.on("session_compact", safely(onCompacted));
  pi.on("before_agent_start", safely(onPrompt));
  pi.on("tool_call", safely(onToolCall));
  pi.on("tool_result", safely(onToolResult));
  pi.on("session_stop", safely(onStop));
}
