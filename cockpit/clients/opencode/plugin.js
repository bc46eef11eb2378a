// @MARK@
// OpenCode has no command hooks, so this plugin hands its events to one and applies the answer.
import { exec } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, watch } from "node:fs";
import { basename, dirname, join } from "node:path";

const HOOK = @HOOK@;
const BELL = @BELL@;
const ANSWER_SECONDS = @ANSWER_SECONDS@;
const HOOK_SECONDS = @HOOK_SECONDS@;
const STOP_SECONDS = @STOP_SECONDS@;
const QUESTIONS = /^(permission|question)\.(asked|replied|rejected)$/;

export const Cockpit = async ({ client, directory }) => {
  const turns = new Map(); // by session: who is answering the last prompt, and whether sent back
  const calls = new Map(); // by session: the arguments of the turn's tool calls, by id
  const asked = new Map(); // by permission request: its session, and what ends our hook's wait

  // Never rejects: an error thrown from a hook would fail the user's turn.
  const ask = (event, sessionID, details, seconds = HOOK_SECONDS, signal) =>
    new Promise((resolve) => {
      const options = { cwd: directory, timeout: seconds * 1000, signal };
      const { stdin } = exec(HOOK, options, (_error, output) => resolve(output));
      const payload = { hook_event_name: event, session_id: sessionID, cwd: directory };
      stdin.on("error", () => {});
      stdin.end(JSON.stringify({ ...payload, pid: process.pid, ...details }));
    })
      .then((output) => {
        const answer = JSON.parse(output);
        const toast = { title: "Cockpit", message: answer.notice, variant: "info" };
        if (answer.notice) client.tui.showToast({ body: toast }).catch(() => {});
        return answer;
      })
      .catch(() => ({}));

  // Without the agent and the model, the message would switch the session to the defaults.
  const say = (id, { agent, model: { variant, ...model } }, text, noReply, synthetic = true) => {
    const parts = [{ type: "text", text, synthetic }];
    const body = { noReply, agent, model, variant, parts };
    return client.session.prompt({ path: { id }, body }).catch(() => {});
  };

  const endTurn = async (sessionID) => {
    calls.delete(sessionID);
    for (const each of asked.values()) if (each.sessionID === sessionID) each.waiting.abort();
    const turn = turns.get(sessionID);
    const answer = await ask("session.idle", sessionID, { again: turn?.again }, STOP_SECONDS);
    if (!answer.send_back || !turn || turn !== turns.get(sessionID)) return;
    turn.again = true;
    await say(sessionID, turn.message, answer.send_back, false);
  };

  // The bell changes when the user has replied to some session in the dashboard.
  const answerBell = async (sessionID) => {
    if (!existsSync(join(dirname(BELL), "sessions", sessionID))) return;
    const { replies = [] } = await ask("bell", sessionID);
    for (const text of replies) say(sessionID, turns.get(sessionID).message, text, false, false);
  };
  try {
    const rung = (_, name) => name === basename(BELL) && [...turns.keys()].forEach(answerBell);
    watch(dirname(BELL), { persistent: false }, rung).on("error", () => {});
  } catch {} // without it, a reply still goes with a tool call

  // The client's dialog is open meanwhile, and whichever answer comes first counts.
  const askPermission = async (properties) => {
    const { id, sessionID, tool } = properties;
    const waiting = new AbortController();
    asked.set(id, { sessionID, waiting });
    const details = { properties, args: calls.get(sessionID)?.get(tool?.callID), may_wait: true };
    const answer = await ask("permission.asked", sessionID, details, ANSWER_SECONDS, waiting.signal);
    asked.delete(id);
    if (!answer.response) return;
    const verdict = { path: { id: sessionID, permissionID: id }, body: answer };
    await client.postSessionIdPermissionsPermissionId(verdict).catch(() => {});
  };

  return {
    "tool.execute.before": async ({ sessionID, callID }, { args }) => {
      calls.set(sessionID, (calls.get(sessionID) ?? new Map()).set(callID, args));
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => !part.synthetic);
      if (!typed.length) return;
      turns.set(sessionID, { message, again: false });
      const prompt = typed.map((part) => part.text ?? "").join("\n");
      const { context: text } = await ask("chat.message", sessionID, { prompt });
      if (!text) return;
      // Parts are ordered by id, so this one shares the clock of the last and follows it.
      const id = `${parts.at(-1).id.slice(0, 16)}zzzz${randomBytes(5).toString("hex")}`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    "tool.execute.after": async ({ sessionID, tool, args }, result) => {
      const heard = typeof result?.output === "string"; // an MCP tool answers in another shape
      const files = tool === "apply_patch" ? result?.metadata?.files : undefined;
      const patched = files?.map?.(({ filePath }) => ({ filePath }));
      const details = { tool, args: { filePath: args?.filePath }, patched, heard };
      const { context } = await ask("tool.execute.after", sessionID, details);
      if (context && heard) result.output += `\n\n<hook_context>\n${context}\n</hook_context>`;
    },

    "experimental.session.compacting": async ({ sessionID }, summary) => {
      const { context } = await ask("session.compacting", sessionID);
      if (context) summary?.context?.push(context);
    },

    // After an automatic compaction the turn goes on without passing `chat.message`.
    "experimental.compaction.autocontinue": async ({ sessionID, message }) => {
      const { context } = await ask("compaction.autocontinue", sessionID);
      if (context) await say(sessionID, message, context, true);
    },

    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.COCKPIT_SESSION_ID = sessionID;
    },

    event: async ({ event: { type, properties } }) => {
      if (type === "permission.replied") asked.get(properties.requestID)?.waiting.abort();
      if (type === "session.idle") await endTurn(properties.sessionID);
      else if (type === "permission.asked") await askPermission(properties);
      else if (QUESTIONS.test(type)) await ask(type, properties.sessionID, { properties });
    },
  };
};
