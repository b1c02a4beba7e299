// Passes OpenCode's events to `pensieve hook`, and its replies to the model.
// `pensieve install opencode` wrote this file. Without the `pensieve` command it does nothing.
import { execFile } from "node:child_process"
import { promisify } from "node:util"

const run = promisify(execFile)
const EDITS = ["edit", "write", "apply_patch"]

export const Pensieve = async ({ client, directory }) => {
  const sessions = new Map()

  function session(id) {
    if (!sessions.has(id)) sessions.set(id, { root: id, waiting: [] })
    return sessions.get(id)
  }

  // Returns the text for the model, which is empty if anything fails.
  async function hook(id, name, fields = {}) {
    const { root } = session(id)
    const event = { hook_event_name: name, cwd: directory, session_id: root, ...fields }
    if (root !== id) event.agent_id = id
    try {
      const running = run("pensieve", ["hook", "--agent", "opencode"], { timeout: 20_000 })
      running.child.stdin?.on("error", () => {}).end(JSON.stringify(event))
      return JSON.parse((await running).stdout).text
    } catch {
      return ""
    }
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

    // No text can be added before a tool runs, so it waits for the next result.
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!EDITS.includes(tool)) return
      const text = await hook(sessionID, "edit", { tool_input: args })
      session(sessionID).waiting.push(text)
    },

    "tool.execute.after": async ({ tool, sessionID }, result) => {
      if (typeof result.output !== "string") return // An MCP tool's result has another form.
      const texts = session(sessionID).waiting.splice(0)
      if (tool === "bash" && result.metadata.exit) {
        texts.push(await hook(sessionID, "failure", { text: result.output }))
      }
      result.output = [result.output, ...texts.filter(Boolean)].join("\n\n")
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
