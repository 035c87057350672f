// Written by `garnish connect pi`, which replaces any edits.
// It only carries events to Garnish and applies the answers. Garnish decides everything.
import { execFile } from "node:child_process";

const HOOK = ["garnish", "hook", "pi"];
const USUAL_WAIT_MS = 30_000;
const GATES_WAIT_MS = 3_600_000;

// Kept for the whole process: Pi loads this file anew for each session, and by then the
// variable holds what we exported for the last one.
const givenSession = (globalThis[Symbol.for("garnish.session")] ??=
  process.env.GARNISH_SESSION ?? "");

const note = (content) => ({ customType: "garnish", content, display: true });
const call = ({ toolName, input }) => ({ toolName, path: input?.path, command: input?.command });

export function notify(ctx, text, level) {
  if (ctx.hasUI) ctx.ui.notify(text, level);
  else console.error(text);
}

function ask(hook, session, ctx, payload, timeout) {
  process.env.GARNISH_SESSION = session;
  const options = { timeout, signal: ctx.signal?.aborted ? undefined : ctx.signal };
  return new Promise((resolve, reject) => {
    const settle = (error, printed) => (error ? reject(error) : resolve(printed));
    const { stdin } = execFile(hook[0], hook.slice(1), options, settle);
    stdin.on("error", () => {}); // An early exit is reported to `settle` too.
    stdin.end(JSON.stringify({ ...payload, session, cwd: ctx.cwd, pid: process.pid }));
  }).then((printed) => JSON.parse(printed.trim() || "{}"));
}

export default function (pi) {
  bridge(pi, { hook: HOOK, session: givenSession });
}

/** A learner's extension `adds` to each payload, and `reacts` to each answer before we do. */
export function bridge(pi, { hook, session, adds, reacts }) {
  let sentBack = false;
  let warned = false;

  /** Garnish's answer, which is empty after a fault. */
  async function send(ctx, payload, timeout = USUAL_WAIT_MS, event = {}) {
    try {
      const id = session || ctx.sessionManager.getSessionId();
      const answer = await ask(hook, id, ctx, { ...payload, ...adds?.(event, ctx) }, timeout);
      Object.assign(process.env, answer.exports);
      if (answer.notice) notify(ctx, answer.notice, "info");
      await reacts?.(answer, payload, ctx);
      return answer;
    } catch (error) {
      if (warned || error.name === "AbortError") return {};
      warned = true;
      const cause = String(error.message).split("\n")[0];
      notify(ctx, `Garnish did not answer, so Pi goes on without it: ${cause}`, "warning");
      return {};
    }
  }

  /** Sends what `describe` picks from an event, and gives Pi what `apply` makes of the answer. */
  function forward(type, { describe, apply, timeout }) {
    async function handle(event, ctx) {
      const answer = await send(ctx, { type, ...describe?.(event, ctx) }, timeout, event);
      return apply?.(answer);
    }
    // Pi blocks a tool call whose handler throws, so no fault of ours may get out.
    pi.on(type, (event, ctx) => handle(event, ctx).catch(() => {}));
  }

  forward("session_start", {
    describe: ({ reason }, ctx) => ({
      reason,
      messages: ctx.sessionManager.getEntries().filter(({ type }) => type === "message").length,
    }),
  });

  pi.on("before_agent_start", () => void (sentBack = false));
  forward("before_agent_start", {
    apply: ({ context }) => context && { message: note(context) },
  });

  forward("tool_call", {
    describe: call,
    apply: ({ block }) => block && { block: true, reason: block },
    timeout: GATES_WAIT_MS,
  });

  forward("tool_result", {
    describe: (event) => ({
      ...call(event),
      isError: event.isError,
      exitCode: event.structuredContent?.exit_code,
      tail: event.isError ? event.content.at(-1)?.text?.slice(-80) : undefined,
    }),
    apply({ context }) {
      if (context) pi.sendMessage(note(context), { triggerTurn: false });
    },
  });

  // Not agent_before_settle: there Escape has no signal with which to end the checks.
  forward("agent_end", {
    describe: ({ messages }) => ({
      sentBack,
      replies: messages
        .filter(({ role }) => role === "assistant")
        .map(({ content, stopReason }) => ({ parts: content.length, stopReason })),
    }),
    apply({ followUp }) {
      sentBack = Boolean(followUp);
      if (followUp) pi.sendMessage(note(followUp), { deliverAs: "followUp", triggerTurn: true });
    },
    timeout: GATES_WAIT_MS,
  });

  forward("session_compact", {});
  forward("session_shutdown", { describe: ({ reason }) => ({ reason }) });
  return send;
}
