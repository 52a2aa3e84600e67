// The part for OpenCode, which calls this function and takes the hooks that it returns.
//
// OpenCode gives each subagent a session of its own. We report it as an agent within its main session.
export const Supervisor = async ({ client, directory }) => {
  const headless = process.argv.includes("run");
  // All of OpenCode stands still at a stop, so `run_checks` gets more time only where nobody is at the screen.
  const stopTimeoutMs = headless ? 600000 : TIMEOUT_MS;
  const sessions = new Map(); // What we know of each session, by its id.
  const pendingHints = new Map(); // By call. A hint goes to the agent at the end of that call's output.
  const refusedCalls = new Set(); // These come back as failed, though they never ran.

  function sessionOf(id) {
    if (!sessions.has(id)) {
      sessions.set(id, {
        mainId: id,
        isNew: false, // We saw it created, so it is not being resumed.
        hasStarted: false, // Its start has been reported.
        isCompacting: false, // Its latest message is a summary, whose end is no stop.
        lastMessage: "",
        agent: undefined,
        model: undefined,
      });
    }
    return sessions.get(id);
  }

  function isSubagent(id) {
    return sessionOf(id).mainId !== id;
  }

  function payloadOf(id, moment, members) {
    const { mainId, agent } = sessionOf(id);
    const identity = isSubagent(id) ? { agent_id: id, agent_type: agent } : {};
    return { session_id: mainId, hook_event_name: moment, cwd: directory, headless, ...identity, ...members };
  }

  function callMembers(tool, callID, input) {
    return { tool_name: tool, tool_use_id: callID, tool_input: input };
  }

  const showToast = safely((message) => client.tui.showToast({ body: { message, variant: "warning" } }));

  function tellUser(text) {
    if (!text) return;
    if (headless) console.error(text);
    else showToast(text);
  }

  /** Reports a moment, shows the user what is meant for them, and returns the reply. */
  async function report(id, moment, members) {
    const reply = await askShim("opencode", payloadOf(id, moment, members));
    tellUser(reply.to_user);
    return reply;
  }

  /**
   * Reports a stop, and sends a refusal as a new prompt.
   *
   * OpenCode cannot be held at a stop. But a prompt that arrives before it goes idle keeps even `opencode run` at work,
   * so nothing may be awaited before that prompt is sent.
   */
  async function reportStop(id) {
    const { lastMessage, agent, model } = sessionOf(id);
    const moment = isSubagent(id) ? "SubagentStop" : "Stop";
    const reply = askShimSync("opencode", payloadOf(id, moment, { last_assistant_message: lastMessage }), stopTimeoutMs);
    tellUser(reply.to_user);
    if (!reply.refusal) return;
    const body = { agent, model, parts: [{ type: "text", text: reply.refusal }] };
    await client.session.promptAsync({ path: { id }, body });
  }

  /** Reports a call that ended in an error. No `tool.execute.after` comes for it. */
  async function reportFailure({ sessionID, callID, tool, state }) {
    const wasRefused = refusedCalls.delete(callID);
    if (wasRefused) return;
    pendingHints.delete(callID);
    await report(sessionID, "PostToolUse", { ...callMembers(tool, callID, state.input), error: String(state.error) });
  }

  function noteNewSession({ id, parentID }) {
    const session = sessionOf(id);
    session.mainId = parentID ? sessionOf(parentID).mainId : id;
    session.isNew = true;
  }

  function endsTurn(part) {
    return part?.type === "step-finish" && part.reason === "stop" && !sessionOf(part.sessionID).isCompacting;
  }

  async function onEvent({ event: { type, properties } }) {
    const { info, part, sessionID } = properties;
    if (type === "session.created") {
      noteNewSession(info);
    } else if (type === "session.compacted") {
      await report(sessionID, "PostCompact");
    } else if (type === "message.updated" && info.role === "assistant") {
      sessionOf(info.sessionID).isCompacting = info.summary === true;
    } else if (endsTurn(part)) {
      await reportStop(part.sessionID);
    } else if (part?.state?.status === "error") {
      await reportFailure(part);
    }
  }

  /** Reports a prompt, and before a session's first one its start. Hints for the agent are added to the prompt. */
  async function onPrompt({ sessionID }, { message, parts }) {
    const session = sessionOf(sessionID);
    session.agent = message.agent;
    session.model = message.model;
    const replies = [];
    if (!session.hasStarted) {
      session.hasStarted = true;
      const moment = isSubagent(sessionID) ? "SubagentStart" : "SessionStart";
      replies.push(await report(sessionID, moment, { source: session.isNew ? "startup" : "resume" }));
    }
    const typedParts = parts.filter((part) => !part.synthetic);
    replies.push(await report(sessionID, "UserPromptSubmit", { prompt: textOf(typedParts) }));

    const firstText = parts.find((part) => part.type === "text");
    if (!firstText) return;
    for (const reply of replies) {
      if (reply.to_agent) firstText.text += `\n\n${reply.to_agent}`;
    }
  }

  function onTextComplete({ sessionID }, { text }) {
    sessionOf(sessionID).lastMessage = text;
  }

  /** Reports a call that is about to run, and returns the refusal if there is one. */
  async function reportCall({ sessionID, callID, tool }, { args }) {
    const reply = await report(sessionID, "PreToolUse", callMembers(tool, callID, args));
    if (reply.refusal) refusedCalls.add(callID);
    else if (reply.to_agent) pendingHints.set(callID, reply.to_agent);
    return reply.refusal;
  }

  /** To throw is OpenCode's way to deny a call, so this is the one handler that may, and only on purpose. */
  async function beforeTool(input, output) {
    const refusal = await safely(reportCall)(input, output);
    if (refusal) throw new Error(refusal);
  }

  async function afterTool({ sessionID, callID, tool, args }, result) {
    const reply = await report(sessionID, "PostToolUse", { ...callMembers(tool, callID, args), tool_response: result });
    for (const hint of [pendingHints.get(callID), reply.to_agent]) {
      if (hint) result.output += `\n\n${hint}`;
    }
    pendingHints.delete(callID);
  }

  return {
    event: safely(onEvent),
    "chat.message": safely(onPrompt),
    "experimental.text.complete": safely(onTextComplete),
    "tool.execute.before": beforeTool,
    "tool.execute.after": safely(afterTool),
  };
};
