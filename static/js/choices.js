// The list of labels: their order, their keys, and finding one by typing.

import { tinted } from "./article.js";
import { all, byId, element, percent } from "./dom.js";

const LABELS_THAT_FIT = 9; // With more, the likely ones come first.
const [list, finder] = [byId("labels"), byId("find")];

export const choices = all(".choice").map((row) => ({ ...row.dataset, row: tinted(row, row.dataset.hue), box: row.querySelector("input") }));
export const ticked = () => choices.filter(({ box }) => box.checked);
const many = choices.length > LABELS_THAT_FIT;
let ordered = choices;
let matches = choices;
let pointer = 0;
let borrowing = []; // The likeliest of the labels that have no key. Shift and a digit ticks one.

list.classList.toggle("many", many);
byId("finder").classList.toggle("unseen", !many);
for (const { row } of choices) row.title = row.querySelector(".guideline").textContent;

export function chip(name) {
  const made = element("span", { className: "chip strong" }, name);
  const hue = choices.find((choice) => choice.name === name)?.hue;
  return hue ? tinted(made, hue) : made;
}

export function drawChoices(labels, scores) {
  const scoreOf = (name) => (Object.hasOwn(scores, name) ? scores[name] : null);
  for (const { name, box, row } of choices) {
    box.checked = labels.includes(name);
    const confidence = row.querySelector(".confidence");
    confidence.textContent = scoreOf(name) === null ? "" : percent(scoreOf(name));
    confidence.style.setProperty("--score", confidence.textContent);
  }
  const weight = ({ name, box }) => box.checked + scoreOf(name);
  ordered = many ? choices.toSorted((a, b) => weight(b) - weight(a)) : choices;
  borrowing = ordered.filter(({ key }) => !key).slice(0, 9);
  for (const choice of choices.filter(({ key }) => !key)) {
    choice.row.querySelector("kbd").textContent = borrowing.includes(choice) ? `⇧${borrowing.indexOf(choice) + 1}` : "";
  }
  if (document.activeElement !== finder) finder.value = "";
  filter();
}

export function choiceFor({ key, code, shiftKey }) {
  const borrowed = shiftKey && /^Digit/.test(code) ? borrowing[code.at(-1) - 1] : null;
  return choices.find((choice) => choice.key === key.toLowerCase()) ?? borrowed;
}

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

// Names that begin with the typed words come first, then names that hold them, then guidelines that do.
function filter() {
  const typed = plain(finder.value).trim();
  const holds = (text) => typed.split(/\s+/).every((word) => plain(text).includes(word));
  const tests = [({ name }) => plain(name) === typed, ({ name }) => plain(name).startsWith(typed), ({ name }) => holds(name), ({ row }) => holds(row.title)];
  matches = typed ? [...new Set(tests.flatMap((test) => ordered.filter(test)))] : ordered;
  if (matches.length !== list.children.length || matches.some(({ row }, place) => row !== list.children[place])) {
    list.replaceChildren(...matches.map(({ row }) => row));
  }
  byId("no-match").hidden = matches.length > 0;
  list.scrollTop = 0;
  point(0);
}

function point(place) {
  pointer = Math.max(0, Math.min(place, matches.length - 1));
  const pointed = document.activeElement === finder ? matches[pointer] : null;
  for (const choice of choices) choice.row.classList.toggle("pointed", choice === pointed);
  pointed?.row.scrollIntoView({ block: "nearest" });
}

export const startFinding = () => finder.focus();

finder.addEventListener("input", filter);
for (const type of ["focus", "blur"]) finder.addEventListener(type, () => point(0));
finder.addEventListener("keydown", (event) => {
  event.stopPropagation(); // Letters are not commands here.
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing || !(step || event.key === "Enter" || event.key === "Escape")) return;
  event.preventDefault();
  if (step) return point(pointer + step);
  if (event.key === "Enter" && !matches.length) return;
  const found = event.key === "Enter" && (finder.value.trim() || pointer) ? matches[pointer] : null;
  if (found && many) ordered = [found, ...ordered.filter((choice) => choice !== found)];
  finder.value = "";
  byId("title").focus({ preventScroll: true });
  filter();
  found?.box.click();
});

list.addEventListener("keydown", (event) => {
  const row = event.target.closest(".choice");
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.querySelector("input").focus();
});
