// The sentences that support each label: the model's, and those that the curator accepts, picks or rejects.

import { call } from "./api.js";
import { drawMarked, drawText, tinted } from "./article.js";
import { labelAt, shownRows, ticked } from "./choices.js";
import { api } from "./desk.js";
import { byId, element } from "./dom.js";
import { labelNamed } from "./scheme.js";

const bar = byId("marking");

let item = null;
let explained = new Map(); // The model's spans by label: its phrases, then its sentence.
let marks = new Map(); // By label, as a decision takes them.
let inherited = new Map(); // What stood before this answer. Taking one of these away is rejecting it.
let own = new Set(); // The labels whose marks this answer sends.
let round = null; // While marking: the `labels` to go through, the `place` among them, and the sentence `pointed` at.

const isSame = (one, other) => one.field === other.field && one.start === other.start && one.end === other.end;
const marksOf = (name) => marks.get(name) ?? [];
const confirmed = (name) => marksOf(name).filter(({ rejected }) => !rejected);
const markOn = (name, sentence) => marksOf(name).find((mark) => isSame(mark, sentence));
const proposed = (name) => explained.get(name)?.at(-1);
const wordsOf = ({ field, start, end }) => Array.from(item[field]).slice(start, end).join("");
const current = () => round.labels[round.place];

export const isMarking = () => Boolean(round);
export const lackingEvidence = () => ticked().filter(({ name, retired }) => !retired && !confirmed(name).length);

// Turns a reply's evidence into a request's. The model's unchecked sentences are nobody's marks.
export const asMarks = (evidence) => Object.fromEntries(Object.entries(evidence ?? {}).map(([name, sentences]) => [
  name,
  sentences.filter(({ status }) => status !== "suggested").map(({ field, start, end, text, status }) => ({ field, start, end, text, rejected: status === "rejected" })),
]));

// `standing` is what the article has so far, and `unsaved` what an undo or a reload brings back.
export function startEvidence(served, standing, unsaved) {
  item = served;
  explained = new Map(Object.entries(item.suggestion?.evidence ?? {}));
  const byPresentName = (given) => Object.entries(given).map(([name, sentences]) => [labelNamed(name).name, sentences]);
  inherited = new Map(byPresentName(standing));
  marks = new Map([...inherited, ...byPresentName(unsaved)]);
  own = new Set(byPresentName(unsaved).map(([name]) => name));
  endRound();
}

export function adoptEvidence(given) {
  for (const [name, sentences] of Object.entries(given)) setMarks(labelNamed(name).name, sentences);
}

// The marks to send with the answer. With `all`, those that it only takes over are sent too.
export function evidenceToSend({ all = false } = {}) {
  const names = ticked().map(({ name }) => name).filter((name) => own.has(name) || (all && marksOf(name).length));
  return Object.fromEntries(names.map((name) => [name, marksOf(name)]));
}

function setMarks(name, sentences) {
  marks.set(name, sentences);
  own.add(name);
}

// A large scheme's article comes with evidence for its likeliest labels only.
async function explain(name) {
  if (explained.has(name) || !item.suggestion || !item.more_choices) return false;
  const into = explained.set(name, []);
  const reply = await call(`${api}items/${item.id}/evidence/`, { label: name }).catch(() => into.delete(name) && null);
  if (reply) into.set(name, reply.evidence);
  return Boolean(reply) && into === explained;
}

// Draws the article with the ticked labels' evidence or, with its best sentence too, one label's.
let spotlit = null;
export function drawEvidence(label = null) {
  spotlit = label;
  if (round) return drawSentences();
  const spans = (label ? [label] : ticked()).flatMap(({ name, hue }) => {
    const model = explained.get(name) ?? [];
    const showsSentence = (label || model.length === 1) && model.length && !confirmed(name).length && !markOn(name, model.at(-1));
    return [
      ...model.slice(0, -1),
      ...confirmed(name).map((mark) => ({ ...mark, kind: "confirmed" })),
      ...(showsSentence ? [{ ...model.at(-1), kind: "sentence" }] : []),
    ].map((span) => ({ ...span, label: name, hue }));
  });
  drawText(item, spans.toSorted((a, b) => Boolean(a.kind) - Boolean(b.kind)));
  if (label) explain(label.name).then((isNew) => isNew && spotlit === label && !round && drawEvidence(label));
}

export function drawCounts() {
  for (const row of shownRows()) row.querySelector(".mark-count").textContent = confirmed(row.dataset.name).length || "";
}

// The article's sentences, and before them any other passage that a program has marked.
function candidates(name) {
  const passages = [...marksOf(name), ...(proposed(name) ? [proposed(name)] : [])];
  const all = [...passages, ...item.sentences].filter((span, place, spans) => spans.findIndex((other) => isSame(other, span)) === place);
  return all.toSorted((a, b) => (a.field !== "title") - (b.field !== "title") || a.start - b.start || a.end - b.end);
}

function statusOf(name, sentence) {
  const mark = markOn(name, sentence);
  if (mark) return mark.rejected ? "rejected" : "confirmed";
  return proposed(name) && isSame(proposed(name), sentence) ? "proposed" : "";
}

const SAID = { confirmed: "It supports the label.", rejected: "Rejected.", proposed: "The model proposes it.", "": "" };

function drawSentences() {
  const { name, hue } = current();
  const spans = candidates(name).map((span, place) => ({ ...span, place })).toSorted((a, b) => a.end - a.start - (b.end - b.start));
  drawMarked(item, (field) => spans.filter((span) => span.field === field), (textContent, span) => {
    const made = element("span", { textContent, className: `candidate ${statusOf(name, span)}` });
    made.classList.toggle("pointed", Boolean(round.pointed && isSame(round.pointed, span)));
    made.dataset.place = span.place;
    return tinted(made, hue);
  });
  const status = round.pointed ? statusOf(name, round.pointed) : null;
  byId("marking-label").replaceChildren(tinted(element("span", { className: "chip strong" }, name), hue));
  byId("marking-place").textContent = round.labels.length > 1 ? `${round.place + 1} of ${round.labels.length}` : "";
  byId("marking-advice").textContent = status === "proposed" ? "Is the outlined sentence right? You can pick another instead." : "Pick the sentences that support it: click one, or use ↓ and Space.";
  byId("marking-said").textContent = round.pointed ? `${wordsOf(round.pointed)} ${SAID[status]}` : "";
  byId("accept").firstChild.textContent = takesPointed() ? "Accept " : "Next ";
  byId("reject").disabled = !round.pointed;
}

function pointAt(sentence, { fresh = true } = {}) {
  Object.assign(round, { pointed: sentence, fresh });
  drawSentences();
  document.querySelector(".candidate.pointed")?.scrollIntoView({ block: "nearest" });
}

async function turnTo(place) {
  if (place >= round.labels.length) return finishMarking();
  const going = Object.assign(round, { place: Math.max(place, 0) });
  const { name } = current();
  const first = () => confirmed(name)[0] ?? (proposed(name) && !markOn(name, proposed(name)) ? proposed(name) : null);
  pointAt(first());
  if ((await explain(name)) && round === going && current().name === name) pointAt(round.pointed ?? first());
}

// Goes through these labels, one at a time. `why` says why they were asked for.
export function startMarking(labels, { from = labels[0], why = "" } = {}) {
  round = { labels };
  byId("marking-why").textContent = why;
  bar.hidden = false;
  byId("title").focus({ preventScroll: true });
  turnTo(labels.findIndex(({ name }) => name === from.name));
}

function endRound() {
  round = null;
  bar.hidden = true;
}

export function finishMarking() {
  endRound();
  byId("title").focus({ preventScroll: true }); // Or Enter would press the button that was last clicked.
  drawEvidence();
}

function mark(sentence, status) {
  const { name } = current();
  const { field, start, end } = sentence;
  const stood = inherited.get(name)?.some((each) => isSame(each, sentence) && !each.rejected);
  const made = status || stood ? [{ field, start, end, text: wordsOf(sentence), rejected: status !== "confirmed" }] : [];
  setMarks(name, [...marksOf(name).filter((each) => !isSame(each, sentence)), ...made]);
  pointAt(sentence, { fresh: false });
  bar.dispatchEvent(new Event("marked"));
}

const toggle = (sentence, status) => sentence && mark(sentence, statusOf(current().name, sentence) === status ? "" : status);
const takesPointed = () => round.pointed && round.fresh && !markOn(current().name, round.pointed);

function move(step) {
  const sentences = candidates(current().name);
  const place = round.pointed ? sentences.findIndex((each) => isSame(each, round.pointed)) : Math.min(-step, 0);
  pointAt(sentences.at((place + step) % sentences.length));
}

// What each key does while marking.
export const MARKING_KEYS = {
  arrowdown: () => move(1),
  arrowup: () => move(-1),
  arrowright: () => turnTo(round.place + 1),
  arrowleft: () => turnTo(round.place - 1),
  " ": () => toggle(round.pointed, "confirmed"),
  backspace: () => toggle(round.pointed, "rejected"),
  delete: () => toggle(round.pointed, "rejected"),
  enter() {
    if (takesPointed()) mark(round.pointed, "confirmed");
    turnTo(round.place + 1);
  },
  escape: finishMarking,
  ".": finishMarking,
};

for (const [id, key] of Object.entries({ accept: "enter", reject: "backspace", "stop-marking": "escape" })) {
  byId(id).addEventListener("click", () => {
    MARKING_KEYS[key]();
    byId("title").focus({ preventScroll: true });
  });
}
document.querySelector(".reading").addEventListener("click", ({ target }) => {
  if (round && target.matches(".candidate")) toggle(candidates(current().name)[target.dataset.place], "confirmed");
});
byId("labels").addEventListener("click", ({ target }) => target.closest(".to-marking") && startMarking(ticked(), { from: labelAt(target) }));
byId("labels").addEventListener("drawn", drawCounts);
