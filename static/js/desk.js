// What both review pages share: one action at a time, the undo history, and the empty queue.

import { Refusal, call } from "./api.js";
import { all, byId } from "./dom.js";

export const POLL_MILLISECONDS = 1500;
export const api = byId("review").dataset.api;
export const queue = new URLSearchParams(location.search).get("queue"); // A side queue, if any.
export const takeFromQueue = () => call(`${api}queues/${encodeURIComponent(queue)}/next/`, {});
export let busy = false;

const undoStore = `undoable ${byId("review").dataset.user} ${api}`; // So that a reload keeps them.
const undoable = JSON.parse(sessionStorage.getItem(undoStore)) ?? [];

export function report(text, step) {
  if (step && JSON.stringify(step) !== JSON.stringify(undoable.at(-1))) undoable.push(step);
  for (const status of all(".status")) status.textContent = text;
  for (const button of all(".undo")) button.disabled = !undoable.length;
  sessionStorage.setItem(undoStore, JSON.stringify(undoable.slice(-100)));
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

// One action at a time: a key pressed before the next item is on screen must not decide it unseen.
export async function act(action) {
  if (busy) return;
  busy = true;
  try {
    await action();
    byId("problem").hidden = true;
  } catch (error) {
    Object.assign(byId("problem"), { textContent: error.message, hidden: false });
  } finally {
    busy = false;
  }
}

// A double click counts once.
export const onClick = (button, action) => button.addEventListener("click", (event) => event.detail < 2 && act(action));

// Returns whether there is something to take after all.
export async function showEmpty() {
  const { total, open, disputed, held_by_others: held, skipped } = await call(`${api}progress/`);
  const [heading, advice] =
    queue ? ["Nothing left for you in this queue", "The Review tab goes back to the main one."]
    : total === 0 ? [`No ${byId("empty").dataset.noun}s yet`, "They appear here as soon as they are imported."]
    : open === 0 ? ["Everything is reviewed", disputed ? `Curators disagree on ${disputed}: see the overview.` : "Export the labels from the overview."]
    : ["Nothing for you just now", `Still open: ${held} held by other curators, ${skipped} skipped by you.`];
  byId("empty").querySelector("h1").textContent = heading;
  byId("advice").textContent = advice;
  byId("revisit").hidden = !skipped || Boolean(queue);
  byId("empty").hidden = !byId("desk").hidden;
  return !queue && open > held + skipped;
}
