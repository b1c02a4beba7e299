// Passes OpenCode's events to `pensieve hook`, and its replies to the model.
// `pensieve install opencode` wrote this file. Without the `pensieve` command it does nothing.
import { execFile } from "node:child_process"

const EDITS = ["edit", "write", "apply_patch"]

export const Pensieve = async ({ client, directory }) => {
  const sessions = new Map()
  const beforeEdits = new Map() // By call: what to add to the tool's result.

  function session(id) {
    if (!sessions.has(id)) sessions.set(id, { root: id })
    return sessions.get(id)
  }

  // Resolves to the text for the model, which is empty if anything fails.
  function hook(id, name, fields = {}) {
    const { root } = session(id)
    const event = { hook_event_name: name, cwd: directory, session_id: root, ...fields }
    if (root !== id) event.agent_id = id
    return new Promise((resolve) => {
      const command = ["hook", "--agent", "opencode"]
      const child = execFile("pensieve", command, { timeout: 20_000 }, (_, printed) => {
        resolve(JSON.parse(printed || "{}").text ?? "")
      })
      child.stdin.on("error", () => {})
      child.stdin.end(JSON.stringify(event))
    }).catch(() => "")
  }

  function opening(id) {
    return (session(id).opening ??= hook(id, "start"))
  }

  async function stop(id) {
    const { root, turn } = session(id)
    session(id).turn = undefined
    if (root !== id || !turn || turn.agent === "plan") return
    const text = await hook(id, "stop")
    if (!text) return
    const parts = [{ type: "text", text, synthetic: true }]
    await client.session.promptAsync({ path: { id }, body: { ...turn, parts } })
  }

  return {
    // The system prompt is made anew for each request, a subagent's too.
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const text = sessionID && (await opening(sessionID))
      if (text) system.push([system.pop(), text].filter(Boolean).join("\n\n"))
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      await opening(sessionID)
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      if (!typed.length) return
      session(sessionID).turn = { agent: message.agent, model: message.model }
      const prompt = typed.map((part) => part.text).join("\n")
      const text = await hook(sessionID, "prompt", { text: prompt })
      const id = `${typed.at(-1).id}_pensieve`
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      if (EDITS.includes(tool)) beforeEdits.set(callID, await hook(sessionID, "edit", { tool_input: args }))
    },

    "tool.execute.after": async ({ tool, sessionID, callID }, result) => {
      const hasFailed = tool === "bash" && result.metadata?.exit
      const text = hasFailed ? await hook(sessionID, "failure", { text: result.output }) : beforeEdits.get(callID)
      beforeEdits.delete(callID)
      if (text) result.output += `\n\n${text}`
    },

    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info.parentID) {
        session(properties.info.id).root = session(properties.info.parentID).root
      }
      if (type === "session.compacted") session(properties.sessionID).opening = undefined
      // An interrupted or failed turn is not prolonged.
      if (type === "session.error") session(properties.sessionID).turn = undefined
      if (type === "session.idle") await stop(properties.sessionID).catch(() => {})
    },
  }
}
