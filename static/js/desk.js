// What the review pages share: showing problems, the keys, the undo history, and the empty queue.

import { Refusal, SignedOut, call } from "./api.js";
import { all, byId, counted } from "./dom.js";
import { isDeliberate, isForPage, noteShown, runAlone } from "./guard.js";

export const POLL_MILLISECONDS = 1500;

export const { api, queue } = byId("review").dataset; // `queue` names a side queue, if any.
if (queue && !new URLSearchParams(location.search).has("since")) { // So that a reload carries on with this round.
  history.replaceState(null, "", `${location.search || "?"}&since=${byId("review").dataset.since}`);
}
export const takeFromQueue = () => call(`${api}queues/${encodeURIComponent(queue)}/next/${location.search}`, {});

const undoStore = `undoable ${byId("review").dataset.user} ${api}`; // So that a reload keeps them.
const undoable = JSON.parse(sessionStorage.getItem(undoStore)) ?? [];

export function report(text, step) {
  if (step && JSON.stringify(step) !== JSON.stringify(undoable.at(-1))) undoable.push(step);
  for (const status of all(".status")) status.textContent = text;
  for (const button of all(".undo")) button.disabled = !undoable.length;
  byId("tally-done").textContent = undoable.length ? `${undoable.length.toLocaleString("en")} done in this sitting` : "";
  sessionStorage.setItem(undoStore, JSON.stringify(undoable.slice(-5000)));
}

// Returns the server's reply to `takeBack`, or nothing if there is no step left.
export async function undoLast(takeBack) {
  if (!undoable.length) return null;
  const reply = await takeBack(undoable.at(-1)).catch((error) => {
    if (error instanceof Refusal) {
      undoable.pop(); // Or it would block the way to the earlier ones.
      report("That one could not be undone");
    }
    throw error;
  });
  undoable.pop();
  report("Undone");
  return reply;
}

export function showProblem(error) {
  byId("problem").querySelector("span").textContent = error.message;
  byId("problem").querySelector("a").hidden = !(error instanceof SignedOut);
  byId("problem").hidden = false;
}

export const act = (action) => runAlone(async () => {
  await action();
  byId("problem").hidden = true;
}).catch(showProblem);

export const onClick = (button, action, isMeant = isDeliberate) => button.addEventListener("click", (event) => isMeant(event) && act(action));

// After a redraw that nobody asked for, a key was meant for what was there.
export const noteRedraw = () => noteShown(() => report("Suggestions have just arrived. Look at them, then press the key again."));

export function onKey(handle) {
  document.addEventListener("keydown", (event) => {
    if (!isForPage(event)) return;
    if (event.key === "?" && !event.target.matches("textarea, [type=search]")) return byId("help").showModal();
    handle(event, event.key.toLowerCase());
  });
}
byId("show-help").addEventListener("click", () => byId("help").showModal());

function whyEmpty({ total, open, awaiting, disputed, held_by_others: held, skipped, answered }) {
  const noun = byId("empty").dataset.noun;
  if (queue === "disputes") {
    return disputed
      ? ["Nothing for you just now", `Still waiting: ${counted(disputed, noun)} that you skipped, or that another reviewer has open.`]
      : ["Nothing to adjudicate", `When curators disagree, or one is unsure, the ${noun} comes here.`];
  }
  if (queue) return ["Nothing left for you in this queue", "Choose Queue, above, to go back to the main one."];
  if (!total) return [`No ${noun}s yet`, "They appear here as soon as they are imported."];
  const rest = [[held, "open with other curators"], [skipped, "skipped by you"], [answered, "awaiting another curator"], [disputed, "for a reviewer"]];
  const left = rest.filter(([count]) => count).map(([count, why]) => `${count.toLocaleString("en")} ${why}`).join(", ");
  if (!open && !awaiting && !disputed) return ["Everything is reviewed", "Export the labels from the Overview."];
  return ["Nothing for you just now", `The work is not finished: ${left || "more is on its way"}.`];
}

// Returns whether there may be something to take after all.
export async function showEmpty(explain = whyEmpty) {
  const progress = await call(`${api}progress/`);
  const { open, awaiting, disputed, held_by_others: held, skipped, answered, queue_closed: closed } = progress;
  [byId("empty").querySelector("h1").textContent, byId("advice").textContent] = explain(progress);
  byId("revisit").hidden = !skipped || closed || Boolean(queue);
  byId("to-disputes")?.toggleAttribute("hidden", !disputed || Boolean(queue));
  byId("empty").hidden = !byId("desk").hidden;
  if (queue === "disputes") return disputed > 0;
  if (queue === "audits" || (closed && !queue)) return awaiting > answered;
  return !queue && open + awaiting > held + skipped + answered;
}
