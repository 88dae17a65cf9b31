// The review loop: show an item, take the curator's keys, save, show the next.

import { REPLACED, isFirstAnswer, sendAnswer } from "./answering.js";
import { Refusal, call, newKey } from "./api.js";
import { drawDetails } from "./article.js";
import { drawChoices, isTicked, labelAt, labelFor, listed, setTick, shownRows, ticked, unansweredGroup } from "./choices.js";
import { drawContext, labelsAtIssue, standingEvidence, startingLabels } from "./context.js";
import { POLL_MILLISECONDS, act, api, noteRedraw, onClick, onKey, queue, report, showEmpty, takeFromQueue, undoLast } from "./desk.js";
import { all, byId, counted } from "./dom.js";
import { MARKING_KEYS, adoptEvidence, asMarks, drawCounts, drawEvidence, evidenceToSend, finishMarking, isMarking, lackingEvidence, startEvidence, startMarking } from "./evidence.js";
import { askForGroup, resetView, startFinding, typedLabelsFound } from "./finding.js";
import { busy, isDeliberate, isSinglePress, noteSeen, noteShown } from "./guard.js";
import { lookUp, renewScheme, scheme } from "./scheme.js";

const FRESH_MILLISECONDS = 10 * 60 * 1000; // Well within the server's hold.
const LABELS_SPELT_OUT = 5; // More are counted first, since the line may be cut short.
const draftStore = `draft ${byId("review").dataset.user} ${api} ${queue}`;
const tickedNames = () => ticked().map(({ name }) => name);

let item = null;
let key = null; // Stays the same while the answer does, so sending it twice records it once.
let touched = false;
let withSkipped = false;
let started = false;
let refused = false; // The article that they asked for was. Another must not take its place.
let ahead = null; // The item to follow this one.

// Fetches whatever the page does not know of the labels that it is to show.
async function prepare(served, unsaved) {
  await lookUp([...served.choices, ...served.labels, ...labelsAtIssue(served), ...(unsaved?.labels ?? [])]);
  return served;
}

// `unsaved` has the `labels`, `evidence` and `note` that an undo or a reload brings back.
async function show(served, unsaved) {
  if (served) {
    await renewScheme(served.labels_version);
    await prepare(served, unsaved);
  }
  [item, key, touched, ahead] = [served, newKey(), Boolean(unsaved?.labels), null];
  sessionStorage.removeItem(draftStore);
  byId("desk").hidden = !item;
  byId("desk").dataset.item = item?.id ?? "";
  if (!item) return showEmpty();
  byId("empty").hidden = true;
  byId("unsure").disabled = item.adjudicating;
  byId("comment").value = unsaved?.note ?? item.answers.find(({ own }) => own)?.note ?? "";
  drawDetails(item);
  drawContext(item, adopt);
  startEvidence(item, standingEvidence(item), unsaved?.evidence ?? {});
  tick(unsaved?.labels ?? startingLabels(item));
  if (touched) keepDraft();
  scrollTo(0, 0);
  byId("article").scrollTo(0, 0);
  noteShown();
  if (!queue && item.state !== "disputed") fetchAhead();
}

function tick(labels) {
  drawChoices(item, labels, [...item.labels, ...startingLabels(item), ...labelsAtIssue(item)]);
  resetView();
  showAnswer();
  drawEvidence();
}

const spelledOut = (names) => (names.length > LABELS_SPELT_OUT ? `${counted(names.length, "label")}: ` : "") + names.join(", ");

// Ticks can be scrolled out of sight, so what Enter would save is also spelled out beside the button.
function showAnswer() {
  byId("answer").textContent = spelledOut(tickedNames()) || "No label applies";
  byId("noted").textContent = byId("comment").value.trim();
  byId("to-marking").disabled = !ticked().length;
  drawCounts();
}

function noteEdit() {
  noteSeen();
  keepDraft();
  showAnswer();
}

function adopt({ labels, evidence }) {
  finishMarking();
  adoptEvidence(asMarks(evidence));
  tick(labels);
  noteEdit();
}

const unsavedAnswer = () => ({ labels: tickedNames(), evidence: evidenceToSend(), note: byId("comment").value });

// So that a reload, or signing in again, loses no choice.
function keepDraft() {
  [key, touched] = [newKey(), true];
  sessionStorage.setItem(draftStore, JSON.stringify({ id: item.id, ...unsavedAnswer() }));
}

function fetchAhead() {
  const served = call(`${api}next/`, { after: item.id, skipped: withSkipped }).then((next) => next && prepare(next)).catch(() => null);
  ahead = { served, at: Date.now() };
}

const takeNext = () => (queue ? takeFromQueue() : call(`${api}next/`, { skipped: withSkipped }));

async function submit(path, body, describe) {
  if (!item) return;
  await typedLabelsFound(); // Or a late tick would land on the next article.
  const following = ahead && Date.now() - ahead.at < FRESH_MILLISECONDS ? await ahead.served : null;
  const decision = await sendAnswer(path, item, { note: byId("comment").value, ...body }, { show, takeNext });
  touched = true;
  sessionStorage.removeItem(draftStore);
  report(decision.outdated ? REPLACED : describe(decision), decision.id);
  await show(following?.suggestion || following?.audit ? following : await takeNext());
}

const answer = (action, body, describe) => submit("decisions/", { action, key: `${action}-${key}`, first: isFirstAnswer(item), ...body }, describe);

// The reply says what was recorded, which lacks a label that has been retired or merged since the page was drawn.
function describeSaved({ labels }) {
  const saved = `Saved: ${spelledOut(labels) || "no label applies"}`;
  const wanted = ticked().filter(({ name, retired }) => !retired || labels.includes(name));
  return labels.length < wanted.length ? `${saved}. A label that you ticked is no longer in use.` : saved;
}

// Asks for whatever the collection requires and the answer lacks. Returns whether there was anything.
function askForMissing() {
  const [group, lacking] = [unansweredGroup(), item.evidence_required ? lackingEvidence() : []];
  if (group) askForGroup(group);
  else if (lacking.length) startMarking(lacking, { why: "One more thing: each label here needs a sentence that supports it." });
  return Boolean(group || lacking.length);
}

async function save() {
  if (!item) return;
  if (!(await typedLabelsFound())) throw new Error("A label that you typed was not found, so nothing was saved. Look at the ticks, then save again.");
  if (isMarking()) finishMarking();
  if (askForMissing()) return;
  // In a large scheme, the answer is for all the labels that were on offer, whether listed or not.
  const judged = scheme.whole ? listed().map(({ name }) => name) : undefined;
  await answer("label", { labels: tickedNames(), judged, evidence: evidenceToSend({ all: item.evidence_required }) }, describeSaved);
}

// One dialog takes the note, whether it goes with any answer or is a question for a reviewer.
function askForNote(purpose) {
  byId("asking").dataset.purpose = purpose;
  byId("asking-title").textContent = purpose === "send" ? "Send to a reviewer" : "Note";
  byId("comment").labels[0].textContent = purpose === "send" ? "What are you unsure about?" : "It is saved with your decision.";
  Object.assign(byId("asking"), { returnValue: "" }).showModal();
}

const actions = {
  enter: save,
  x: () => answer("out-of-scope", {}, () => "Saved: out of scope"),
  s: () => submit("skips/", { key: `skip-${key}` }, () => "Skipped"),
  e: () => item && !item.adjudicating && askForNote("send"),
  ",": () => item && askForNote("keep"),
  async "."() {
    await typedLabelsFound();
    const focused = labelAt(document.activeElement);
    if (item && ticked().length) startMarking(ticked(), { from: focused && isTicked(focused) ? focused : undefined });
  },
  async u() {
    await Promise.all([ahead?.served, typedLabelsFound()]);
    const served = await undoLast((id) => call(`${api}decisions/${id}/undo/`, {}));
    if (!served) return;
    const { action, labels, evidence, note } = served.undone;
    await show(served, { labels: ["label", "unsure"].includes(action) ? labels : undefined, evidence: asMarks(evidence), note: note || undefined });
  },
};

byId("comment").addEventListener("input", noteEdit);
byId("comment").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  byId("asking").close(byId("asking").dataset.purpose);
});
byId("asking").addEventListener("close", () => {
  byId("title").focus({ preventScroll: true });
  if (byId("asking").returnValue === "send") act(() => answer("unsure", unsavedAnswer(), () => "Sent to a reviewer"));
});

const isTyping = () => isMarking() || document.activeElement.matches("#find, #labels.found *, dialog, dialog *");

async function showSuggestion() {
  const served = await call(`${api}next/`, { item: item.id });
  if (isTyping()) return;
  await show(served);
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

const list = byId("labels");
list.addEventListener("click", (event) => busy && event.preventDefault());
list.addEventListener("ticked", () => {
  noteEdit();
  if (isMarking()) finishMarking();
  else drawEvidence();
});
byId("marking").addEventListener("marked", noteEdit);
for (const type of ["mouseover", "focusin"]) list.addEventListener(type, ({ target }) => item && !isMarking() && labelAt(target) && drawEvidence(labelAt(target)));
for (const type of ["mouseleave", "focusout"]) list.addEventListener(type, () => item && !isMarking() && drawEvidence());
byId("to-labels").addEventListener("click", () => {
  byId("title").focus({ preventScroll: true });
  const isInView = list.getBoundingClientRect().top < innerHeight / 2;
  if (isInView) scrollBy(0, innerHeight - 2 * document.querySelector(".saving").offsetHeight);
  else list.parentElement.scrollIntoView();
});

// These decide nothing, so they need no look first.
const guardOf = (pressed) => (["u", "e", ",", "."].includes(pressed) ? isSinglePress : isDeliberate);

// Returns what the key does just now, if anything.
function commandFor(event, pressed) {
  if (isMarking() && Object.hasOwn(MARKING_KEYS, pressed)) return () => !busy && (pressed.startsWith("arrow") || !event.repeat) && MARKING_KEYS[pressed]();
  if (Object.hasOwn(actions, pressed)) return () => guardOf(pressed)(event) && act(actions[pressed]);
  if (pressed === "/") return startFinding;
  if (pressed === "arrowdown" && item && !scheme.whole && !event.defaultPrevented) return () => shownRows()[0]?.querySelector("input").focus();
  const label = item && labelFor(event);
  return label && (() => !busy && !event.repeat && setTick(label, !isTicked(label)));
}

onKey((event, pressed) => {
  const command = commandFor(event, pressed);
  if (!command) return;
  event.preventDefault();
  command();
});

const BUTTONS = { save: "enter", skip: "s", unsure: "e", exclude: "x", "to-note": ",", "to-marking": "." };
for (const [id, pressed] of Object.entries(BUTTONS)) onClick(byId(id), actions[pressed], guardOf(pressed));
for (const button of all(".undo")) onClick(button, actions.u, guardOf("u"));
onClick(byId("revisit"), async () => {
  withSkipped = true;
  await show(await takeNext());
}, isSinglePress);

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
  await show(served, draft);
}

report("");
act(start);
setInterval(() => poll().catch(() => {}), POLL_MILLISECONDS); // A failed poll is simply tried again.
