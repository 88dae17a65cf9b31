// Reviewing a document: from flag to flag by keyboard, with the whole text in view.

import { call, newKey } from "./api.js";
import { drawCopy, markWords, shade } from "./copy.js";
import { POLL_MILLISECONDS, act, api, busy, isDeliberate, noteRedraw, onClick, onKey, queue, report, showEmpty, takeFromQueue, undoLast } from "./desk.js";
import { all, byId, counted, element } from "./dom.js";
import { drawNotes, drawPanel, drawSimilar, isUnscored, isWaiting, lookOf, proposal } from "./sentence.js";

const SETTLING_POLLS = 10; // A new document's first scores, from its words alone, are soon bettered.

const drafts = new Map(); // Notes that are typed but not saved, by sentence.
const isWriting = () => document.activeElement === byId("note");
let sheet = null;
let spans = [];
let index = 0;
let attempt = newKey(); // Stays the same until a save succeeds, so a repeat is recorded once.
let pollsLeft = 0;
let doubted = null; // The sentence that a side queue is about.
let withSkipped = false;

const onSheet = (path, body = {}) => call(`${api}documents/${sheet.id}/${path}/`, body);
const isFlag = (sentence) => isWaiting(sentence) && (sentence.flagged || sentence.status === "disputed");

async function showNext() {
  if (!queue) return show(await call(`${api}documents/next/`, { skipped: withSkipped }));
  const item = await takeFromQueue();
  await show(item && (await call(`${api}documents/${item.document}/open/`, {})), item?.id);
  doubted = item && queue !== "audits" ? item.id : null;
  if (item?.hint) report(`Second look: the model would say ${item.hint[0]}.`);
}

function show(served, sentenceId) {
  const isNew = served?.id !== sheet?.id;
  sheet = served;
  byId("desk").hidden = !sheet;
  byId("desk").dataset.document = sheet?.id ?? "";
  if (!queue) history.replaceState(null, "", sheet ? `?document=${sheet.id}` : location.pathname);
  if (!sheet) return showEmpty();
  byId("empty").hidden = true;
  const page = `${byId("review").dataset.documents}${sheet.id}/`;
  Object.assign(byId("name"), { textContent: sheet.pmid ? `PMID ${sheet.pmid}` : sheet.title || "A lone sentence" });
  byId("version").textContent = `Version ${sheet.version}`;
  byId("report").href = page;
  Object.assign(byId("revise"), { href: `${page}revise/`, hidden: !sheet.title || sheet.replaced_by });
  byId("notice").textContent = sheet.notice;
  drawNotes(sheet, `?document=${sheet.replaced_by}`);
  drawSentences();
  if (isNew) {
    pollsLeft = SETTLING_POLLS;
    scrollTo(0, 0);
  }
  const wanted = sheet.sentences.findIndex(({ id }) => id === sentenceId);
  select(wanted >= 0 ? wanted : (following(-1, isFlag) ?? following(-1, isWaiting) ?? 0));
}

function drawSentences() {
  spans = drawCopy(byId("copy"), sheet);
  const byItem = new Map();
  sheet.sentences.forEach((sentence, position) => {
    const span = spans[position];
    byItem.set(sentence.id, span);
    shade(span, lookOf(sentence), sentence.risk);
    span.classList.toggle("added", sentence.added);
    span.addEventListener("click", () => busy || moveTo(position));
  });
  for (const { text, after } of sheet.removed.toReversed()) {
    if (after) byItem.get(after).after(" ", element("del", {}, text));
    else byId("copy").prepend(element("p", {}, element("del", {}, text)));
  }
}

// The position of the next sentence that passes the test, going round the end.
function following(from, test, step = 1) {
  const count = sheet.sentences.length;
  for (let moved = 1; moved <= count; moved++) {
    const position = (from + step * moved + 2 * count) % count;
    if (test(sheet.sentences[position])) return position;
  }
  return null;
}

async function select(position) {
  if (spans[index]) {
    spans[index].ariaCurrent = null;
    markWords(spans[index], []);
  }
  index = position;
  const [sentence, span] = [sheet.sentences[index], spans[index]];
  span.ariaCurrent = "true";
  span.scrollIntoView({ block: "nearest" });
  drawPanel(sheet, index);
  if (isWriting()) { // They pressed M before the last verdict was saved, and mean this sentence.
    drafts.set(sentence.id, byId("note").value);
  } else {
    byId("note").value = drafts.get(sentence.id) ?? (sentence.status === "unreviewed" ? (sentence.earlier?.note ?? "") : sentence.note);
    byId("copy").focus({ preventScroll: true }); // Or Enter would press whichever button was last clicked.
  }
  if (sentence.risk === null) return;
  const explanation = await call(`${api}items/${sentence.id}/explanation/`).catch(() => null);
  if (!explanation || span !== spans[index]) return;
  if (sentence.flagged || sentence.status === "non-compliant") markWords(span, explanation.evidence);
  drawSimilar(explanation.similar);
}

function moveTo(position) {
  pollsLeft = 0;
  byId("note").blur();
  if (position !== null) select(position);
}

async function decide(verdict) {
  if (!sheet || !verdict) return;
  pollsLeft = 0;
  const sentence = sheet.sentences[index];
  const { id, flagged } = sentence;
  const [label, reason] = verdict.compliant ? ["compliant", ""] : ["non-compliant", verdict.reason ?? ""];
  const note = byId("note").value;
  const key = `${attempt}-${id}-${label}-${reason}-${note.length}`;
  byId("note").value = "";
  const decision = await call(`${api}decisions/`, { item: id, labels: [label], reason, note, key }).catch((error) => {
    byId("note").value = note;
    throw error;
  });
  attempt = newKey();
  drafts.delete(id);
  report(`Saved: ${label}`, { document: sheet.id, sentence: id, decisions: [decision.id] });
  if (id === doubted || (sheet.sentences.length === 1 && !sheet.title)) return showNext();
  const isFirstVerdict = sentence.status === "unreviewed" && !sheet.one_by_one;
  if (isFirstVerdict) { // Nothing can contradict it, so a long document need not be fetched again.
    const status = verdict.compliant ? "cleared" : label;
    Object.assign(sentence, { status, reason, note, decided_by: decision.how, reviewer: byId("review").dataset.username });
    shade(spans[index], status, sentence.risk);
  } else {
    show(await onSheet("open"), id);
  }
  if (sheet.sentences[index].dissent.length && !isFirstVerdict) return report(`Saved: ${label}. It differs from another verdict.`);
  // Someone who is reading sentence by sentence goes on that way.
  select((flagged ? following(index, isFlag) : null) ?? following(index, isWaiting) ?? index);
  if (!sheet.sentences.some(isWaiting)) report(`Saved: ${label}. This document is finished.`);
  else if (flagged && !sheet.sentences.some(isFlag)) report(`Saved: ${label}. No flags are left.`);
}

async function askReviewer() {
  if (!sheet) return;
  const [{ id }, note] = [sheet.sentences[index], byId("note").value];
  const decision = await call(`${api}decisions/`, { item: id, action: "unsure", note, key: `${attempt}-${id}-unsure` });
  attempt = newKey();
  drafts.delete(id);
  report("Sent to a reviewer", { document: sheet.id, sentence: id, decisions: [decision.id] });
  if (sheet.sentences.length === 1 && !sheet.title) return showNext();
  show(await onSheet("open"), id);
  select(following(index, isWaiting) ?? index);
}

async function clearRest() {
  if (!sheet || byId("clear").disabled) return;
  pollsLeft = 0;
  const rest = sheet.sentences.filter((sentence) => isWaiting(sentence) && sentence.status === "unreviewed");
  const flagged = rest.length > 0 && rest.every((sentence) => isFlag(sentence) || isUnscored(sentence));
  if (flagged && !confirm(`What is left is flagged, or not scored yet. Clear ${counted(rest.length, "sentence")} as compliant?`)) return;
  const { decisions } = await onSheet("clear", { flagged });
  report(`Cleared ${counted(decisions.length, "sentence")} in bulk`, decisions.length && { document: sheet.id, decisions });
  show(await onSheet("open"));
}

async function leave() {
  if (!sheet) return;
  if (doubted) await call(`${api}skips/`, { item: doubted });
  const { decisions } = sheet.replaced_by || doubted ? { decisions: [] } : await onSheet("skip");
  if (decisions.length) report("Skipped", { document: sheet.id, decisions });
  await showNext();
}

async function undo() {
  let sentenceId;
  const served = await undoLast(({ document, sentence, decisions }) => {
    sentenceId = sentence;
    return call(`${api}documents/${document}/undo/`, { decisions });
  });
  if (served) show(served, sentenceId);
  pollsLeft = 0;
}

async function poll() {
  if (busy || document.hidden || isWriting()) return;
  if (!sheet) {
    if (!byId("empty").hidden && (await showEmpty())) act(showNext);
    return;
  }
  const unscored = sheet.sentences.some((sentence) => sentence.risk === null && isWaiting(sentence));
  if (sheet.audit || sheet.replaced_by || !(unscored || pollsLeft > 0)) return;
  const risks = ({ sentences }) => sentences.map(({ risk, flagged }) => [risk, flagged]).join();
  const [before, untouched] = [sheet, pollsLeft > 0];
  if (!unscored) pollsLeft--;
  const latest = await call(`${api}documents/${sheet.id}/`);
  if (sheet !== before || risks(latest) === risks(before) || byId("note").value) return;
  if (isWriting()) return;
  act(async () => {
    show(await onSheet("open"), untouched && unscored ? null : sheet.sentences[index].id);
    noteRedraw();
  });
}

const accept = () => sheet && decide(proposal(sheet.sentences[index]));
const actions = {
  enter: accept,
  c: () => decide({ compliant: true }),
  x: () => decide({ compliant: false }),
  a: clearRest,
  e: askReviewer,
  s: leave,
  u: undo,
};
all(".reason").forEach((button, position) => {
  actions[position + 1] = () => decide({ compliant: false, reason: button.value });
  onClick(button, actions[position + 1]);
});
const marked = (sentence) => isFlag(sentence) || sentence.status === "non-compliant";
const moves = {
  j: () => moveTo(following(index, isFlag) ?? following(index, marked)),
  k: () => moveTo(following(index, isFlag, -1) ?? following(index, marked, -1)),
  arrowdown: () => moveTo(Math.min(index + 1, spans.length - 1)),
  arrowup: () => moveTo(Math.max(index - 1, 0)),
};

onKey((event, pressed) => {
  if (event.target === byId("note")) {
    if (pressed !== "escape" && (pressed !== "enter" || event.shiftKey)) return;
    event.preventDefault(); // The note goes with the verdict that is given next.
    return byId("copy").focus({ preventScroll: true });
  }
  if (pressed === "m") { // Even during a save, or the note's letters would run as commands.
    event.preventDefault();
    return byId("note").focus();
  }
  if (!(actions[pressed] || moves[pressed])) return;
  event.preventDefault();
  if (moves[pressed]) return sheet && !busy && moves[pressed]();
  if (isDeliberate(event)) act(actions[pressed]);
});

byId("note").addEventListener("input", ({ target }) => busy || drafts.set(sheet.sentences[index].id, target.value));
for (const [id, pressed] of Object.entries({ confirm: "enter", pass: "c", fail: "x", clear: "a", unsure: "e", next: "s" })) onClick(byId(id), actions[pressed]);
for (const button of all(".undo")) onClick(button, undo);
onClick(byId("revisit"), async () => {
  withSkipped = true;
  await showNext();
});

const wish = new URLSearchParams(location.search);
report("");
act(async () => {
  const chosen = Number(wish.get("document"));
  await (chosen ? show(await call(`${api}documents/${chosen}/open/`, {}), Number(wish.get("item"))) : showNext());
});
setInterval(() => poll().catch(() => {}), POLL_MILLISECONDS); // A failed poll is simply tried again.
