// The review loop: show an item, take the curator's keys, save, show the next.

import { Refusal, call, newKey } from "./api.js";
import { drawDetails, drawText } from "./article.js";
import { choiceFor, choices, drawChoices, startFinding, ticked } from "./choices.js";
import { drawContext, startingLabels } from "./context.js";
import { POLL_MILLISECONDS, act, api, busy, isDeliberate, noteRedraw, noteSeen, onClick, onKey, queue, report, showEmpty, takeFromQueue, undoLast } from "./desk.js";
import { all, byId } from "./dom.js";

const FRESH_MILLISECONDS = 10 * 60 * 1000; // Well within the server's hold.
const draftStore = `draft ${byId("review").dataset.user} ${api} ${queue}`;
const tickedNames = () => ticked().map(({ name }) => name);

let item = null;
let key = null; // Stays the same while the answer does, so sending it twice records it once.
let touched = false;
let withSkipped = false;
let started = false;
let refused = false; // The article that they asked for was. Another must not take its place.
let ahead = null; // The item to follow this one.

function show(served, labels, comment = "") {
  [item, key, touched, ahead] = [served, newKey(), Boolean(labels), null];
  sessionStorage.removeItem(draftStore);
  byId("desk").hidden = !item;
  byId("desk").dataset.item = item?.id ?? "";
  if (!item) return showEmpty();
  if (item.choices.join(";") !== choices.map(({ name }) => name).join(";")) return location.reload();
  byId("empty").hidden = true;
  byId("unsure").disabled = item.adjudicating;
  byId("comment").value = comment;
  drawDetails(item);
  drawContext(item, adopt);
  tick(labels ?? startingLabels(item));
  if (labels) keepDraft();
  scrollTo(0, 0);
  if (!queue) fetchAhead();
}

function tick(labels) {
  // Or Enter would press whichever button was last clicked. Someone who is typing a label means this article.
  if (document.activeElement !== byId("find")) byId("title").focus({ preventScroll: true });
  drawChoices(labels, item.suggestion?.scores ?? {});
  showTicks();
}

// Ticks can be scrolled out of sight, so what Enter would save is also spelled out beside the button.
function showTicks() {
  drawText(item, ticked());
  byId("answer").textContent = tickedNames().join(", ") || "No label applies";
}

function adopt(labels) {
  tick(labels);
  keepDraft();
}

// So that a reload, or signing in again, loses no choice.
function keepDraft() {
  [key, touched] = [newKey(), true];
  sessionStorage.setItem(draftStore, JSON.stringify({ id: item.id, labels: tickedNames(), comment: byId("comment").value }));
}

function fetchAhead() {
  const served = call(`${api}next/`, { after: item.id, skipped: withSkipped }).catch(() => null);
  ahead = { served, at: Date.now() };
}

const takeNext = () => (queue ? takeFromQueue() : call(`${api}next/`, { skipped: withSkipped }));

async function submit(path, body, describe) {
  if (!item) return;
  const following = ahead && Date.now() - ahead.at < FRESH_MILLISECONDS ? await ahead.served : null;
  const decision = await call(api + path, { item: item.id, ...body }).catch(async (error) => {
    if (error.problems?.first) {
      await show(await call(`${api}next/`, { item: item.id }));
      throw new Error("You had answered this article already, perhaps in another tab. This is what is saved.");
    }
    if (!error.message.includes("has no item")) throw error; // It was merged away, or its import was undone.
    await show(await takeNext());
    throw new Error("That article has been removed from the collection, so nothing was saved. Here is the next.");
  });
  touched = true;
  sessionStorage.removeItem(draftStore);
  report(describe(decision), decision.id);
  await show(following?.suggestion || following?.audit ? following : await takeNext());
}

const answer = (action, body, describe) => submit("decisions/", { action, key: `${action}-${key}`, first: !item?.answers.some(({ own }) => own) && !item?.judged.length, ...body }, describe);
const actions = {
  enter: () => answer("label", { labels: tickedNames(), judged: item?.choices }, ({ labels }) => `Saved: ${labels.join(", ") || "no label applies"}`),
  x: () => answer("out-of-scope", {}, () => "Saved: out of scope"),
  s: () => submit("skips/", { key: `skip-${key}` }, () => "Skipped"),
  e: () => item && !item.adjudicating && Object.assign(byId("asking"), { returnValue: "" }).showModal(),
  async u() {
    await ahead?.served;
    const served = await undoLast((id) => call(`${api}decisions/${id}/undo/`, {}));
    if (served) await show(served, ["label", "unsure"].includes(served.undone.action) ? served.undone.labels : undefined);
  },
};

byId("comment").addEventListener("input", keepDraft);
byId("comment").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  byId("asking").close("send");
});
byId("asking").addEventListener("close", () => {
  byId("title").focus({ preventScroll: true });
  if (byId("asking").returnValue) act(() => answer("unsure", { labels: tickedNames(), note: byId("comment").value }, () => "Sent to a reviewer"));
});

const isTyping = () => document.activeElement.matches("#find, dialog, dialog *");

async function showSuggestion() {
  const served = await call(`${api}next/`, { item: item.id });
  if (isTyping()) return;
  show(served);
  noteRedraw();
}

// Articles may arrive, others' holds expire, and the first suggestions follow an import by seconds.
async function poll() {
  const awaitsSuggestion = () => item && !item.suggestion && !item.audit && !touched && item.state === "open" && !isTyping();
  if (busy || refused || document.hidden) return;
  if (!started) {
    act(start);
  } else if (!item) {
    if ((await showEmpty()) && !item) act(async () => show(await takeNext()));
  } else if (awaitsSuggestion()) {
    const waiting = item;
    const { suggestion } = await call(`${api}items/${item.id}/`);
    if (suggestion && item === waiting && awaitsSuggestion()) act(showSuggestion);
  }
}

for (const choice of choices) {
  const spotlight = () => item && drawText(item, [choice], { withSentence: true });
  const restore = () => item && drawText(item, ticked());
  choice.box.addEventListener("click", (event) => busy && event.preventDefault());
  choice.box.addEventListener("change", () => {
    noteSeen();
    keepDraft();
    showTicks();
    choice.row.scrollIntoView({ block: "nearest" });
  });
  for (const type of ["mouseenter", "focusin"]) choice.row.addEventListener(type, spotlight);
  for (const type of ["mouseleave", "focusout"]) choice.row.addEventListener(type, restore);
}

onKey((event, pressed) => {
  const choice = item && choiceFor(event);
  if (!Object.hasOwn(actions, pressed) && !choice && pressed !== "/") return;
  event.preventDefault();
  if (pressed === "/") return startFinding();
  if (Object.hasOwn(actions, pressed)) return isDeliberate(event) && act(actions[pressed]);
  if (!event.repeat) choice.box.click();
});

for (const [id, pressed] of Object.entries({ save: "enter", skip: "s", unsure: "e", exclude: "x" })) onClick(byId(id), actions[pressed]);
for (const button of all(".undo")) button.addEventListener("click", () => act(actions.u));
onClick(byId("revisit"), async () => {
  withSkipped = true;
  await show(await takeNext());
});

async function start() {
  const chosen = new URLSearchParams(location.search).get("item");
  const draft = chosen ? null : JSON.parse(sessionStorage.getItem(draftStore));
  const wanted = chosen ?? draft?.id;
  const served = await (wanted ? call(`${api}next/`, { item: wanted }) : takeNext()).catch((error) => {
    if (!(error instanceof Refusal)) throw error; // The poll tries again.
    refused = true;
    sessionStorage.removeItem(draftStore);
    throw new Error(draft ? `${error.message} Your unsaved ticks were: ${draft.labels.join(", ") || "none"}. Reload for the next article.` : error.message);
  });
  if (chosen) history.replaceState(null, "", location.pathname);
  started = true;
  await show(served, draft?.labels, draft?.comment);
}

report("");
act(start);
setInterval(() => poll().catch(() => {}), POLL_MILLISECONDS); // A failed poll is simply tried again.
