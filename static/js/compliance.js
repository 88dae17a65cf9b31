// Reviewing a document: from flag to flag by keyboard, with the whole text in view.

import { call, newKey } from "./api.js";
import { drawCopy, markWords, shade } from "./copy.js";
import { POLL_MILLISECONDS, act, api, noteRedraw, onClick, onKey, queue, report, showEmpty, takeFromQueue, undoLast } from "./desk.js";
import { all, byId, counted, element } from "./dom.js";
import { wordsOf } from "./findings.js";
import { busy, isDeliberate, isSinglePress, noteSeen, noteShown } from "./guard.js";
import { draft, forgetSaved, isDrafted, noteOn, notesOn } from "./notes.js";
import { changeOf, drawNotes, drawPanel, drawSimilar, hasVerdict, isUnscored, isWaiting, lookOf, proposal, wasLookedAt } from "./sentence.js";

const SETTLING_POLLS = 10; // A new document's first scores, from its words alone, are soon bettered.

const { username } = byId("review").dataset;
const isWriting = () => document.activeElement === byId("note");
let sheet = null;
let spans = [];
let index = 0;
let attempt = newKey(); // Stays the same until a save succeeds, so a repeat is recorded once.
let pollsLeft = 0;
let doubted = null; // The sentence that a side queue is about.
let withSkipped = false;
let noteSaving = null; // Whatever they do next waits for it.

const onSheet = (path, body = {}) => call(`${api}documents/${sheet.id}/${path}/`, body);
const isFlag = (sentence) => sentence.second_look || (isWaiting(sentence) && (sentence.flagged || sentence.status === "disputed"));
const isClearable = (sentence) => isWaiting(sentence) && sentence.status === "unreviewed" && !sentence.objection;
const noteArrival = () => noteShown(() => report("Another sentence has just come up. Read it, then press the key again."));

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
  const { product } = sheet;
  const against = product ? `${product.name}, labelling version ${product.version}${product.version < product.newest_version ? " (not the newest)" : ""}` : "No product";
  Object.assign(byId("product"), { textContent: against, href: `${page}product/`, hidden: !sheet.title });
  byId("report").href = page;
  Object.assign(byId("revise"), { href: `${page}revise/`, hidden: !sheet.title || sheet.replaced_by });
  byId("notice").textContent = sheet.notice;
  Object.assign(byId("original"), { href: `${api}documents/${sheet.id}/file/`, hidden: !sheet.file_name });
  forgetSaved(sheet.sentences);
  drawNotes(sheet, toNextChange);
  drawSentences();
  if (isNew) {
    pollsLeft = SETTLING_POLLS;
    scrollTo(0, 0);
    noteArrival();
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
    if (changeOf(sentence)) span.dataset.change = changeOf(sentence);
    span.addEventListener("click", () => busy || moveTo(position));
  });
  for (const { text, after } of sheet.removed.filter(({ changed }) => !changed).toReversed()) {
    const [before, removed] = [byItem.get(after), element("del", {}, text)];
    const table = before?.closest(".grid-frame"); // In a cell, it would seem to have stood in that one.
    if (table) table.after(element("p", {}, removed));
    else if (before) before.after(" ", removed);
    else byId("copy").prepend(element("p", {}, removed));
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
  drawPanel(sheet, index);
  byId("about").scrollTop = 0;
  span.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (isWriting()) { // They pressed M before the last verdict was saved, and mean this sentence.
    draft(sentence, byId("note").value || noteOn(sentence));
    byId("note").value = noteOn(sentence);
  } else {
    byId("note").value = noteOn(sentence);
    byId("copy").focus({ preventScroll: true }); // Or Enter would press whichever button was last clicked.
  }
  const words = wordsOf(sentence);
  markWords(span, words);
  if (sentence.risk === null) return;
  const explanation = await call(`${api}items/${sentence.id}/explanation/`).catch(() => null);
  if (!explanation || span !== spans[index]) return;
  if (!words.length && (sentence.flagged || sentence.status === "non-compliant")) markWords(span, explanation.evidence);
  drawSimilar(explanation.similar);
}

function moveTo(position) {
  pollsLeft = 0;
  noteSeen();
  byId("note").blur();
  if (position !== null) select(position);
}

// A removed sentence cannot be selected, so the one that it followed stands for it.
function toNextChange() {
  if (busy) return;
  const gaps = new Set(sheet.removed.filter(({ changed }) => !changed).map(({ after }) => after ?? sheet.sentences[0].id));
  moveTo(following(index, (sentence) => changeOf(sentence) || gaps.has(sentence.id)));
}

// Sends a verdict, or a question for a reviewer, with the note on that sentence.
async function send(sentence, answer) {
  // The words of an objection are no reason to clear a sentence. They stay in its history.
  const objected = (hasVerdict(sentence) ? sentence : sentence.earlier)?.status === "non-compliant";
  const note = objected && answer.labels?.[0] === "compliant" && !isDrafted(sentence) ? "" : noteOn(sentence).trim();
  const key = [attempt, sentence.id, answer.action, answer.labels, answer.reason, note.length].join("-");
  const decision = await call(`${api}decisions/`, { item: sentence.id, ...answer, note, key });
  attempt = newKey();
  sentence.own_note = note;
  forgetSaved([sentence]);
  return decision;
}

// To repeat a verdict is to keep one's own reason. Another person's stays theirs.
function answerFor(sentence, { compliant, reason }) {
  const own = sentence.reviewer === username ? sentence.reason : "";
  return compliant ? { labels: ["compliant"], reason: "" } : { labels: ["non-compliant"], reason: reason ?? own };
}

// A sentence that has its verdict may get no other, so a note on it is saved at once.
async function saveNote() {
  const [shown, sentence] = [sheet, sheet?.sentences[index]];
  if (!sentence || !hasVerdict(sentence) || !isDrafted(sentence) || sheet.replaced_by) return;
  const answer = answerFor(sentence, { compliant: sentence.status === "cleared" });
  const decision = await send(sentence, answer);
  report(`Saved your note, with the verdict ${answer.labels[0]}`, { document: shown.id, sentence: sentence.id, decisions: [decision.id] });
  const latest = await onSheet("open");
  if (sheet !== shown) return;
  sheet = latest; // The copy stays as it is, since a click on it may be under way.
  drawNotes(sheet, toNextChange);
  drawPanel(sheet, index);
}

async function decide(verdict) {
  if (!sheet || !verdict) return;
  pollsLeft = 0;
  const sentence = sheet.sentences[index];
  const [id, flagged] = [sentence.id, sentence.flagged || sentence.second_look];
  const answer = answerFor(sentence, verdict);
  const [label] = answer.labels;
  byId("note").value = "";
  const decision = await send(sentence, answer).catch((error) => {
    byId("note").value = noteOn(sentence);
    throw error;
  });
  report(`Saved: ${label}`, { document: sheet.id, sentence: id, decisions: [decision.id] });
  if (id === doubted || (sheet.sentences.length === 1 && !sheet.title)) return showNext();
  const isFirstVerdict = sentence.status === "unreviewed" && !sheet.one_by_one;
  if (isFirstVerdict) { // Nothing can contradict it, so a long document need not be fetched again.
    const status = verdict.compliant ? "cleared" : label;
    Object.assign(sentence, { status, reason: answer.reason, note: sentence.own_note, decided_by: decision.how, reviewer: username });
    shade(spans[index], status, sentence.risk);
  } else {
    show(await onSheet("open"), id);
  }
  noteArrival();
  if (sheet.sentences[index].status === "disputed") return report(`Saved: ${label}. It differs from another verdict.`);
  // Someone who is reading sentence by sentence goes on that way.
  select((flagged ? following(index, isFlag) : null) ?? following(index, isWaiting) ?? index);
  if (!sheet.sentences.some((each) => isWaiting(each) || isFlag(each))) report(`Saved: ${label}. This document is finished.`);
  else if (flagged && !sheet.sentences.some(isFlag)) report(`Saved: ${label}. No flags are left.`);
}

async function askReviewer() {
  if (!sheet) return;
  const { id } = sheet.sentences[index];
  const decision = await send(sheet.sentences[index], { action: "unsure" });
  report("Sent to a reviewer", { document: sheet.id, sentence: id, decisions: [decision.id] });
  if (sheet.sentences.length === 1 && !sheet.title) return showNext();
  show(await onSheet("open"), id);
  select(following(index, isWaiting) ?? index);
  noteArrival();
}

async function clearRest() {
  if (!sheet || byId("clear").disabled) return;
  pollsLeft = 0;
  const rest = sheet.sentences.filter(isClearable);
  const objected = sheet.sentences.filter((sentence) => isWaiting(sentence) && sentence.objection);
  const left = objected.length ? ` Found non-compliant or disputed before, so in need of your verdict: ${counted(objected.length, "sentence")}.` : "";
  const isUnchecked = (sentence) => isUnscored(sentence) || (sheet.check.state === "pending" && !wasLookedAt(sentence));
  const flagged = rest.length > 0 && rest.every((sentence) => isFlag(sentence) || isUnchecked(sentence));
  const changed = rest.filter((sentence) => sentence.new_context).length;
  const warning = changed ? ` In ${changed} of them, a heading, row, column, footnote or the order has changed.` : "";
  if (flagged && !confirm(`What is left is flagged, or has not been checked yet.${warning} Clear ${counted(rest.length, "sentence")} as compliant?`)) return;
  const { decisions } = await onSheet("clear", { flagged, notes: notesOn(rest) });
  const done = decisions.length ? `Cleared ${counted(decisions.length, "sentence")} in bulk.` : "Nothing was cleared.";
  report(done + left, decisions.length && { document: sheet.id, decisions });
  show(await onSheet("open"));
  noteArrival();
}

async function leave() {
  if (!sheet) return;
  if (doubted) await call(`${api}skips/`, { item: doubted });
  const { decisions } = sheet.replaced_by || doubted ? { decisions: [] } : await onSheet("skip", { notes: notesOn(sheet.sentences.filter(isWaiting)) });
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
  const unscored = sheet.check.state === "pending" || sheet.sentences.some((sentence) => sentence.risk === null && isWaiting(sentence));
  if (sheet.audit || sheet.replaced_by || !(unscored || pollsLeft > 0)) return;
  const risks = ({ check, sentences }) => JSON.stringify([check, sentences.map(({ risk, flagged, findings }) => [risk, flagged, findings])]);
  const [before, untouched] = [sheet, pollsLeft > 0];
  if (!unscored) pollsLeft--;
  const latest = await call(`${api}documents/${sheet.id}/`);
  if (sheet !== before || risks(latest) === risks(before) || isWriting()) return;
  act(async () => {
    show(await onSheet("open"), untouched && unscored && !byId("note").value ? null : sheet.sentences[index].id);
    noteRedraw();
  });
}

const afterNote = (action) => async () => {
  await noteSaving;
  await action();
};
const accept = () => sheet && decide(proposal(sheet.sentences[index]));
const reasons = all(".reason");
const actions = {
  enter: accept,
  c: () => decide({ compliant: true }),
  x: () => decide({ compliant: false }),
  a: clearRest,
  e: askReviewer,
  s: leave,
  u: undo,
  ...Object.fromEntries(reasons.map(({ value }, position) => [position + 1, () => decide({ compliant: false, reason: value })])),
};
const marked = (sentence) => isFlag(sentence) || sentence.status === "non-compliant";
const moves = {
  j: () => moveTo(following(index, isFlag) ?? following(index, marked)),
  k: () => moveTo(following(index, isFlag, -1) ?? following(index, marked, -1)),
  n: toNextChange,
  arrowdown: () => moveTo(Math.min(index + 1, spans.length - 1)),
  arrowup: () => moveTo(Math.max(index - 1, 0)),
};

onKey((event, pressed) => {
  if (event.target === byId("note")) {
    if (pressed !== "escape" && (pressed !== "enter" || event.shiftKey)) return;
    event.preventDefault(); // Unless the sentence has a verdict, the note goes with the one given next.
    return byId("copy").focus({ preventScroll: true });
  }
  if (pressed === "m") { // Even during a save, or the note's letters would run as commands.
    event.preventDefault();
    return byId("note").focus();
  }
  if (!(actions[pressed] || moves[pressed])) return;
  event.preventDefault();
  if (moves[pressed]) return sheet && !busy && moves[pressed]();
  if (pressed === "u" ? isSinglePress(event) : isDeliberate(event)) act(afterNote(actions[pressed]));
});

byId("note").addEventListener("input", ({ target }) => {
  noteSeen();
  if (!busy) draft(sheet.sentences[index], target.value);
});
byId("note").addEventListener("blur", ({ relatedTarget }) => {
  if (busy || !document.hasFocus() || relatedTarget?.matches(".reason, #confirm, #pass, #fail, #unsure")) return;
  noteSaving = saveNote().catch((error) => report(`Your note is not saved yet. ${error.message}`));
});
byId("report").addEventListener("click", async (event) => {
  if (!noteSaving || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  await noteSaving;
  location.assign(byId("report").href);
});
for (const [id, pressed] of Object.entries({ confirm: "enter", pass: "c", fail: "x", clear: "a", unsure: "e", next: "s" })) onClick(byId(id), afterNote(actions[pressed]));
reasons.forEach((button, position) => onClick(button, afterNote(actions[position + 1])));
for (const button of all(".undo")) onClick(button, afterNote(undo), isSinglePress);
onClick(byId("revisit"), async () => {
  withSkipped = true;
  await showNext();
});

const params = new URLSearchParams(location.search);
report("");
act(async () => {
  const chosen = Number(params.get("document"));
  await (chosen ? show(await call(`${api}documents/${chosen}/open/`, {}), Number(params.get("item"))) : showNext());
});
setInterval(() => poll().catch(() => {}), POLL_MILLISECONDS); // A failed poll is simply tried again.
