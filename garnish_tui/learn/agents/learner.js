// What `garnish learn` adds to the bridge: locks, approvals, the quest note and /quest.
// Garnish sends its guidance with every answer. This file only applies the latest.
import { statSync, unwatchFile, watchFile, writeFileSync } from "node:fs";
import { buildSessionContext, estimateTokens } from "@earendil-works/pi-coding-agent";
import { bridge, notify } from "../../agents/pi/extension.js";

const { GARNISH_HOOK, GARNISH_PROGRESS_LOG: LOG, GARNISH_RELAUNCH } = process.env;
const WATCH_MS = 250;
const CHECKS_WAIT_MS = 3_600_000;
const WITHHELD = "garnish-withheld";
const VERBS = ["check", "hint", "confirm", "relaunch"];

const logSize = () => statSync(LOG, { throwIfNoEntry: false })?.size ?? 0;
const isForeign = ({ sourceInfo }) =>
  /\.[cm]?[jt]s$/.test(sourceInfo?.path ?? "") && !sourceInfo.path.endsWith("/learner.js");

function tokens({ sessionManager }) {
  const { messages } = buildSessionContext(sessionManager.getEntries(), sessionManager.getLeafId());
  const talk = messages.filter(({ role }) => role !== "system");
  return talk.reduce((sum, message) => sum + estimateTokens(message), 0);
}

export default function (pi) {
  let guidance = { hidden: [], as_of: 0 };
  let wanted = []; // The tools that Pi would offer, in its order, while we withhold any.
  let withheld = [];
  let seenLog = -1;
  let tokensBefore = 0;
  let onLogChange;

  const on = (type, handle) =>
    pi.on(type, async (event, ctx) => {
      try {
        return await handle(event, ctx);
      } catch {} // The chat goes on, whatever went wrong here.
    });
  const isHidden = (tool) =>
    guidance.hidden.some((name) =>
      name.endsWith("*") ? tool.startsWith(name.slice(0, -1)) : tool === name,
    );

  function hideTools() {
    const active = pi.getActiveTools();
    const all = new Set([...active, ...withheld]);
    wanted = [...new Set([...wanted.filter((tool) => all.has(tool)), ...all])];
    const [offered, hidden] = [wanted.filter((tool) => !isHidden(tool)), wanted.filter(isHidden)];
    if (String(offered) !== String(active)) pi.setActiveTools(offered);
    // A resumed session gets back the tools that it last had, so it must remember the rest.
    if (String(hidden) !== String(withheld)) pi.appendEntry(WITHHELD, { wanted, withheld: hidden });
    withheld = hidden;
  }

  function adds(event, ctx) {
    const facts = { headless: !ctx.hasUI };
    const tools = pi.getAllTools().filter(isForeign);
    if (event.type === "session_start") {
      const commands = pi.getCommands().filter(({ source }) => source === "extension");
      facts.extension_loaded = tools.length > 0 || commands.some(isForeign);
    }
    if (event.type === "session_compact") facts.size_reduced = tokens(ctx) < tokensBefore;
    if (tools.some(({ name }) => name === event.toolName)) facts.source = "extension";
    const skill = event.prompt?.match(/^<skill name="([^"]+)"/);
    return skill ? { ...facts, source: "skill", name: skill[1] } : facts;
  }

  async function reacts(answer, payload, ctx) {
    // Answers can arrive out of order. The log only grows, so its size orders them.
    if (answer.guidance?.as_of >= guidance.as_of) {
      guidance = answer.guidance;
      seenLog = Math.max(seenLog, guidance.as_of);
      hideTools();
      if (ctx.hasUI) ctx.ui.setWidget("garnish", [guidance.progress]);
    }
    if (answer.approval) {
      answer.block = "The learner did not approve this call.";
      const approved = await ctx.ui.confirm(`Allow ${payload.toolName}?`, answer.approval);
      if (approved) delete answer.block;
      await send(ctx, { ...payload, type: "tool_approval_resolved", approved });
    }
  }

  /** Catches up with what happened elsewhere: on the board, or in another terminal. */
  async function look(ctx) {
    if (seenLog === logSize()) return;
    seenLog = logSize();
    await send(ctx, { type: "look" });
  }

  on("session_start", (_, ctx) => {
    const saved = ctx.sessionManager.getBranch().findLast((e) => e.customType === WITHHELD);
    if (saved) ({ wanted, withheld } = saved.data);
    seenLog = logSize();
    onLogChange = () => look(ctx).catch(() => {});
    if (ctx.hasUI) watchFile(LOG, { interval: WATCH_MS, persistent: false }, onLogChange);
  });
  on("session_shutdown", () => void (onLogChange && unwatchFile(LOG, onLogChange)));
  on("session_before_compact", (_, ctx) => void (tokensBefore = tokens(ctx)));

  const send = bridge(pi, { hook: JSON.parse(GARNISH_HOOK), adds, reacts });

  // If Garnish could not answer, the last known locks still apply.
  on("tool_call", ({ toolName }) =>
    isHidden(toolName) ? { block: true, reason: `The ${toolName} tool is locked.` } : undefined,
  );

  on("context", async ({ messages }, ctx) => {
    await look(ctx);
    if (!guidance.quest_note) return;
    const content = [{ type: "text", text: guidance.quest_note }];
    return { messages: [...messages, { role: "user", content, timestamp: Date.now() }] };
  });

  function relaunch(ctx) {
    if (ctx.mode !== "tui") return notify(ctx, "Quit, and run `garnish learn` again.", "info");
    const file = ctx.sessionManager.getSessionFile();
    const saved = file && statSync(file, { throwIfNoEntry: false });
    const model = ctx.model ? ["--model", `${ctx.model.provider}/${ctx.model.id}`] : [];
    writeFileSync(GARNISH_RELAUNCH, JSON.stringify(saved ? ["--session", file] : model));
    ctx.shutdown();
  }

  pi.registerCommand("quest", {
    description: `Show your quest; also ${VERBS.join(", ")}`,
    getArgumentCompletions(typed) {
      // An open menu would swallow Enter, so a complete command gets no suggestions.
      const verbs = VERBS.filter((verb) => typed && verb.startsWith(typed) && verb !== typed);
      return verbs.length ? verbs.map((verb) => ({ value: verb, label: verb })) : null;
    },
    async handler(typed, ctx) {
      const words = typed.split(/\s+/).filter(Boolean);
      if (words[0] === "relaunch") return relaunch(ctx);
      const answer = await send(ctx, { type: "command", words }, CHECKS_WAIT_MS);
      for (const [key, question] of Object.entries(answer.guidance?.questions ?? {})) {
        if (await ctx.ui.confirm("Your word on it", question))
          await send(ctx, { type: "command", words: ["yes", key] }, CHECKS_WAIT_MS);
      }
    },
  });
}
