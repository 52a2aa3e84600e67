export default function supervisor(pi) {
  const advice = []; // For the agent, with the next prompt or result.

  function identity({ sessionManager }) {
    const id = sessionManager.getSessionId();
    const brief = sessionManager.getEntries().slice(0, 20).find((entry) => entry.type === "session_init");
    // A subagent's file, and that of a subagent's subagent, lies under the main session's id.
    const root = brief && sessionManager.getHeader()?.parentSession?.match(/_([0-9a-f-]{36})/)?.[1];
    return root ? { session_id: root, agent_id: id, agent_type: brief.agent } : { session_id: id };
  }

  async function send(context, hook_event_name, more) {
    const who = identity(context);
    if (!who.agent_id) globalThis.supervisorHasUI = context.hasUI; // A subagent never has one of its own.
    const headless = !globalThis.supervisorHasUI;
    const said = await ask("omp", { ...who, hook_event_name, cwd: context.cwd, headless, ...more });
    if (said.to_user) context.hasUI ? context.ui.notify(said.to_user, "warning") : console.error(said.to_user);
    if (said.to_agent) advice.push(said.to_agent);
    return said;
  }

  const on = (event, handler) => pi.on(event, safely(handler));
  const call = (event) => ({ tool_name: event.toolName, tool_use_id: event.toolCallId, tool_input: event.input });

  async function started(_, context) {
    const resumed = context.sessionManager.getEntries().some((entry) => entry.type === "message");
    const moment = identity(context).agent_id ? "SubagentStart" : "SessionStart";
    await send(context, moment, { source: resumed ? "resume" : "startup" });
  }

  on("session_start", started);
  on("session_switch", started);
  on("session_compact", async (_, context) => void (await send(context, "PostCompact")));
  on("before_agent_start", async ({ prompt }, context) => {
    await send(context, "UserPromptSubmit", { prompt });
    const content = advice.splice(0).join("\n");
    return content ? { message: { customType: "supervisor", content, display: false } } : undefined;
  });
  on("tool_call", async (event, context) => {
    const { data } = event.input ?? {};
    const last_assistant_message = typeof data === "string" ? data : JSON.stringify(data ?? event.input);
    const { refusal, question } =
      event.toolName === "yield" // A subagent's way to stop.
        ? await send(context, "SubagentStop", { last_assistant_message })
        : await send(context, "PreToolUse", call(event));
    if (refusal) return { block: true, reason: refusal };
    if (question && !(context.hasUI && (await safely(() => context.ui.confirm("supervisor", question))()))) {
      return { block: true, reason: `${question} The user has not agreed.` };
    }
  });
  on("tool_result", async (event, context) => {
    if (event.toolName === "yield") return;
    const { content, details, isError } = event;
    const texts = content.filter((part) => part.type === "text");
    await send(context, "PostToolUse", { ...call(event), tool_response: { content: texts, details, isError } });
    if (advice.length) return { content: [...content, { type: "text", text: advice.splice(0).join("\n") }] };
  });
  on("session_stop", async (event, context) => {
    const last_assistant_message = textOf(event.last_assistant_message?.content);
    const { refusal } = await send(context, "Stop", { last_assistant_message });
    if (refusal) return { decision: "block", reason: refusal };
  });
}
