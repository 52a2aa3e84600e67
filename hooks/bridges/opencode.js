export const Supervisor = async ({ client, directory }) => {
  const headless = process.argv.includes("run");
  const sessions = new Map();
  const advice = new Map(); // For the agent, by call. It is added to that call's output.
  const refused = new Set();

  function sessionOf(id) {
    if (!sessions.has(id)) sessions.set(id, { root: id, words: "" });
    return sessions.get(id);
  }

  function payload(id, hook_event_name, more) {
    const { root, agent } = sessionOf(id);
    const identity = root === id ? {} : { agent_id: id, agent_type: agent };
    return { session_id: root, hook_event_name, cwd: directory, headless, ...identity, ...more };
  }

  function shown(said) {
    if (said.to_user && headless) console.error(said.to_user);
    else if (said.to_user) safely(() => client.tui.showToast({ body: { message: said.to_user, variant: "warning" } }))();
    return said;
  }

  const send = async (...given) => shown(await ask("opencode", payload(...given)));

  // It cannot be held at a stop. But a prompt that arrives before it goes idle keeps even `opencode run` at work.
  function stopping(id) {
    const { root, words, agent, model } = sessionOf(id);
    const moment = root === id ? "Stop" : "SubagentStop";
    const { refusal } = shown(askAtOnce("opencode", payload(id, moment, { last_assistant_message: words })));
    const body = { agent, model, parts: [{ type: "text", text: refusal }] };
    return refusal && client.session.promptAsync({ path: { id }, body });
  }

  const before = safely(async ({ sessionID, callID, tool }, { args }) => {
    const said = await send(sessionID, "PreToolUse", { tool_name: tool, tool_use_id: callID, tool_input: args });
    if (said.refusal) refused.add(callID);
    else if (said.to_agent) advice.set(callID, said.to_agent);
    return said.refusal;
  });

  return {
    event: safely(async ({ event: { type, properties } }) => {
      const { info, part, sessionID } = properties;
      if (type === "session.created") {
        const root = info.parentID ? sessionOf(info.parentID).root : info.id;
        Object.assign(sessionOf(info.id), { root, isNew: true });
      } else if (type === "session.compacted") {
        await send(sessionID, "PostCompact");
      } else if (type === "message.updated" && info.role === "assistant") {
        sessionOf(info.sessionID).compacting = info.summary === true;
      } else if (part?.type === "step-finish" && part.reason === "stop" && !sessionOf(part.sessionID).compacting) {
        await stopping(part.sessionID);
      } else if (part?.state?.status === "error" && !refused.delete(part.callID)) {
        advice.delete(part.callID);
        const call = { tool_name: part.tool, tool_use_id: part.callID, tool_input: part.state.input };
        await send(part.sessionID, "PostToolUse", { ...call, error: String(part.state.error) });
      }
    }),
    "chat.message": safely(async ({ sessionID }, { message, parts }) => {
      const session = Object.assign(sessionOf(sessionID), { agent: message.agent, model: message.model });
      const said = [];
      if (!session.started) {
        session.started = true;
        const moment = session.root === sessionID ? "SessionStart" : "SubagentStart";
        said.push(await send(sessionID, moment, { source: session.isNew ? "startup" : "resume" }));
      }
      said.push(await send(sessionID, "UserPromptSubmit", { prompt: textOf(parts.filter((part) => !part.synthetic)) }));
      const text = parts.find((part) => part.type === "text");
      for (const { to_agent } of said) if (to_agent && text) text.text += `\n\n${to_agent}`;
    }),
    "experimental.text.complete": safely(({ sessionID }, { text }) => {
      sessionOf(sessionID).words = text;
    }),
    "tool.execute.before": async (input, output) => {
      const refusal = await before(input, output);
      if (refusal) throw new Error(refusal); // Its way to deny.
    },
    "tool.execute.after": safely(async ({ sessionID, callID, tool, args }, result) => {
      const call = { tool_name: tool, tool_use_id: callID, tool_input: args, tool_response: result };
      const { to_agent } = await send(sessionID, "PostToolUse", call);
      for (const text of [advice.get(callID), to_agent]) if (text) result.output += `\n\n${text}`;
      advice.delete(callID);
    }),
  };
};
