// Draws each snapshot. Mission text reaches the document only as text nodes.

const CHECK_EVERY_MS = 5000;
const LOST_AFTER_MS = 10000;

const CONNECTION = {
  live: "Live",
  idle: "No lab",
  reconnecting: "Reconnecting",
  lost: "No contact",
  ended: "Session ended",
  unpaired: "Not paired",
};

const byId = (id) => document.getElementById(id);

const written = new WeakMap();

const code = (text) => Object.assign(document.createElement("code"), { textContent: text });

// Text that has not changed is left alone, so a selection in it survives an update.
// What stands between backticks is set as code.
function write(node, text) {
  if (written.get(node) === text) return;
  written.set(node, text);
  const parts = text.split(/`([^`\n]+)`/);
  node.replaceChildren(...parts.map((part, index) => (index % 2 ? code(part) : part)));
}

// Items are kept from one snapshot to the next, so only what is new animates.
function fill(list, texts) {
  while (list.children.length > texts.length) list.lastChild.remove();
  texts.forEach((text, index) => {
    write(list.children[index] ?? list.appendChild(document.createElement("li")), text);
  });
}

function fillOrHide(id, texts) {
  fill(byId(id), texts ?? []);
  byId(id).parentElement.hidden = !texts?.length;
}

function outcomeItem() {
  const item = document.createElement("li");
  const mark = Object.assign(document.createElement("span"), { className: "mark", role: "img" });
  item.append(mark, document.createElement("span"));
  return item;
}

function drawHeading(mission) {
  const place = [
    mission.world_number && `World ${mission.world_number} of ${mission.world_total}`,
    mission.world_name,
    mission.stage_number && `Stage ${mission.stage_number} of ${mission.stage_total}`,
  ];
  const tags = [
    mission.number && `Mission ${mission.number}`,
    mission.track,
    mission.difficulty,
    mission.replaying && "Replay",
  ];
  write(byId("place"), place.filter(Boolean).join(" · "));
  write(byId("title"), mission.title);
  fill(byId("tags"), tags.filter(Boolean));
}

function drawOutcomes({ outcomes, satisfied_outcomes: met }) {
  const list = byId("outcomes");
  while (list.children.length > outcomes.length) list.lastChild.remove();
  const unmetFirst = [...outcomes].sort((a, b) => a.satisfied - b.satisfied);
  unmetFirst.forEach(({ description, satisfied }, index) => {
    const item = list.children[index] ?? list.appendChild(outcomeItem());
    item.classList.toggle("met", satisfied);
    item.firstChild.setAttribute("aria-label", satisfied ? "Met:" : "Not yet:");
    write(item.lastChild, description);
  });
  write(byId("tally"), `${met} of ${outcomes.length}`);
  write(byId("pips"), outcomes.map(({ satisfied }) => (satisfied ? "●" : "○")).join(""));
  Object.assign(byId("progress"), { max: outcomes.length || 1, value: met });
}

function drawHints(mission) {
  fill(byId("hints"), mission.revealed_hints ?? []);
  write(byId("hint-tally"), `${mission.hints_used} of ${mission.hint_count} used`);
  const playing = mission.state === "active";
  byId("more-hints").hidden = !playing || mission.hints_used >= mission.hint_count;
  byId("help").hidden = !mission.hint_count || !(playing || mission.hints_used);
}

function reward({ replaying, reward_available: available, base_reward: base }) {
  if (replaying) return "A replay earns no XP";
  return available < base ? `Worth ${available} XP, from ${base} before hints` : `Worth ${base} XP`;
}

function drawEnding(mission) {
  const won = mission.state === "completed";
  byId("left").hidden = mission.state !== "paused" || mission.lab_failed;
  byId("failed").hidden = !mission.lab_failed;
  byId("win").hidden = !won;
  byId("reward").hidden = won;
  write(byId("reward"), reward(mission));
  write(byId("awarded"), mission.xp_awarded ? `+${mission.xp_awarded} XP` : "No new XP");
  write(byId("explanation"), mission.explanation ?? "");
  fillOrHide("achievements", mission.unlocked_achievements);
  fillOrHide("discovered", mission.discovered_commands);
  fillOrHide("practised", mission.practiced_commands);
}

// One sentence for screen readers.
function news(type, mission) {
  if (mission.state === "completed") return `Mission complete. ${byId("awarded").textContent}.`;
  if (mission.lab_failed) return "The lab did not start.";
  if (mission.state === "paused") return "You left the mission, and its lab is gone.";
  if (type === "hint_revealed") return `Hint: ${mission.revealed_hints.at(-1)}`;
  return `${mission.title}: ${byId("tally").textContent} outcomes met.`;
}

let chapter;
let isPaused = false;

function draw({ type, snapshot: mission }) {
  drawHeading(mission);
  write(byId("story"), mission.story);
  write(byId("objective"), mission.objective);
  drawOutcomes(mission);
  fillOrHide("suggested", mission.suggested_commands);
  drawHints(mission);
  drawEnding(mission);
  isPaused = mission.state === "paused";
  drawBadge();
  write(byId("news"), news(type, mission));
  byId("waiting").hidden = true;
  byId("mission").hidden = false;

  const won = mission.state === "completed";
  const score = won ? "✓" : `${mission.satisfied_outcomes}/${mission.outcomes.length}`;
  document.title = `${score} ${mission.title} · Garnish`;

  // A new mission, leaving and a win are all announced at the top.
  const next = `${mission.mission_id} ${mission.state}`;
  if (next !== chapter) scrollTo(0, 0);
  chapter = next;
  // The player is typing in the terminal, so scroll a new hint into view for them.
  if (type === "hint_revealed") byId("hints").lastChild?.scrollIntoView({ block: "nearest" });
}

let connection;
let lostTimer;

function drawBadge() {
  const state = connection === "live" && isPaused ? "idle" : connection;
  byId("connection").dataset.state = state;
  write(byId("connection"), CONNECTION[state]);
}

function showConnection(state) {
  // Every failed retry reports again, and must not restart the wait.
  if (state === "reconnecting" && ["reconnecting", "lost"].includes(connection)) return;
  connection = state;
  clearTimeout(lostTimer);
  if (state === "reconnecting") lostTimer = setTimeout(() => showConnection("lost"), LOST_AFTER_MS);
  drawBadge();
  byId("lost").hidden = state !== "lost";
  byId("unpaired").hidden = state !== "unpaired";
  if (state === "lost" || state === "unpaired") scrollTo(0, 0);
}

let events;

function connect() {
  events?.close();
  events = new EventSource("/api/events");
  events.addEventListener("open", () => showConnection("live"));
  events.addEventListener("snapshot", ({ data }) => draw(JSON.parse(data)));
  events.addEventListener("closed", () => {
    events.close();
    showConnection("ended");
  });
  // The browser retries a broken stream by itself, and gives up only when it is refused.
  events.addEventListener("error", () => {
    showConnection(events.readyState === EventSource.CLOSED ? "unpaired" : "reconnecting");
  });
}

// A suspended Garnish or a stalled tunnel leaves the stream open and silent, so ask now and then.
async function checkContact() {
  if (connection !== "live") return;
  try {
    await (await fetch("/api/state", { signal: AbortSignal.timeout(CHECK_EVERY_MS) })).text();
  } catch {
    if (connection !== "live") return;
    showConnection("reconnecting");
    connect();
  }
}

connect();
setInterval(checkContact, CHECK_EVERY_MS);
