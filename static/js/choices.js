// The list of labels: which are listed and ticked, their order, their groups and their keys.

import { tinted } from "./article.js";
import { byId, counted, element } from "./dom.js";
import { hasRelatives, labelNamed, scheme } from "./scheme.js";
import { scoreText } from "./scores.js";

const LABELS_THAT_FIT = 9; // With more, the likely ones come first.
const DIGITS = 9;
const DOUBTFUL_TICKS = 4; // In a large scheme, the digits go to the closest calls on either side of the cut.
const list = byId("labels");

let item = null;
let sections = []; // The article's own list, as [heading, labels]. A search takes its place for a while.
let ticks = new Set(); // Of names.
let firstTicks = new Set(); // As the list was set up.
let borrowing = []; // Names of labels that have no key. Shift and a digit ticks one.
let rows = new Map(); // Those on show, by name.

export const listed = () => sections.flatMap(([, labels]) => labels);
export const ticked = () => listed().filter(isTicked);
export const isTicked = ({ name }) => ticks.has(name);
export const shownRows = () => [...rows.values()];
export const rowOf = ({ name }) => rows.get(name);
export const labelAt = (node) => (list.contains(node) && node.closest(".choice") ? labelNamed(node.closest(".choice").dataset.name) : null);
export const unansweredGroup = () => scheme.required_groups.find((group) => !ticked().some((label) => label.group === group));

export function chip(name) {
  const made = element("span", { className: "chip strong" }, name);
  const { hue, retired } = labelNamed(name);
  return retired ? made : tinted(made, hue);
}

const scoreOf = ({ name }) => (Object.hasOwn(item.suggestion?.scores ?? {}, name) ? item.suggestion.scores[name] : null);
const distinct = (labels) => [...new Map(labels.map((label) => [label.name, label])).values()];

// Without a suggestion, as on an audit article, nothing here may depend on the article's text.
function onOffer() {
  if (scheme.whole) return ["", scheme.labels];
  if (item.suggestion) return ["Next likeliest", item.choices.map(labelNamed)];
  if (scheme.common.length) return ["Often used in this collection", scheme.common.map(labelNamed)];
  return ["Some of the labels", item.choices.map(labelNamed)];
}

// Sets up the list for an article, with the labels `names` ticked. `others` are listed too, even if retired.
export function drawChoices(served, names, others) {
  item = served;
  ticks = new Set(names.map((name) => labelNamed(name).name));
  firstTicks = new Set(ticks);
  const [heading, offered] = onOffer();
  const required = scheme.labels.filter(({ group }) => scheme.required_groups.includes(group));
  const atIssue = [...names, ...others].map(labelNamed);
  const labels = distinct(scheme.whole ? [...offered, ...atIssue] : [...atIssue, ...offered, ...required]);
  const many = scheme.count > LABELS_THAT_FIT;
  const weight = (label) => isTicked(label) + scoreOf(label);
  const ordered = many ? labels.toSorted((a, b) => weight(b) - weight(a)) : labels;
  const groups = Map.groupBy(ordered.filter(({ group }) => group && (scheme.whole || scheme.required_groups.includes(group))), ({ group }) => group);
  const rest = ordered.filter(({ group }) => !groups.has(group));
  const isFirst = (label) => isTicked(label) || atIssue.some(({ name }) => name === label.name);
  sections = [
    ...[...groups].map(([group, members]) => [groupHeading(group), members]),
    ...(scheme.whole ? [[groups.size ? "Other labels" : "", rest]] : [["For this article", rest.filter(isFirst)], [heading, rest.filter((label) => !isFirst(label))]]),
  ];
  const keyless = listed().filter(({ key }) => !key);
  const cut = scheme.whole || !item.suggestion ? 0 : keyless.findLastIndex(isTicked) + 1;
  borrowing = keyless.slice(Math.max(0, cut - DOUBTFUL_TICKS)).slice(0, DIGITS).map(({ name }) => name);
  list.classList.toggle("many", many);
  list.classList.toggle("large", !scheme.whole);
  byId("finder").classList.toggle("unseen", !many);
  byId("find").placeholder = `Find one of ${counted(scheme.count, "label")}`;
  byId("to-labels").textContent = scheme.whole ? `All ${counted(scheme.count, "label")}` : "Labels";
  drawGuidelines();
}

export const groupHeading = (group) => `${group}: ${scheme.required_groups.includes(group) ? "choose one" : "at most one"}`;

function drawGuidelines() {
  const labels = scheme.whole ? scheme.labels : listed().filter(({ description }) => description);
  byId("guidelines").replaceChildren(...labels.flatMap(({ name, description }) => [element("dt", {}, element("strong", {}, name)), element("dd", {}, description || "No guideline yet.")]));
}

function drawRow(label) {
  const row = byId("choice").content.firstElementChild.cloneNode(true);
  const write = (selector, text) => (row.querySelector(selector).textContent = text);
  const { name, description, key, retired, path } = label;
  row.dataset.name = write(".name", name);
  row.classList.toggle("retired", retired);
  row.classList.toggle("one-of", Boolean(label.group));
  const place = [label.synonym && `“${label.synonym}”`, path.join(" › "), label.group && groupHeading(label.group), label.identifier];
  write(".tree-place", place.filter(Boolean).join(" · "));
  write(".guideline", retired ? "You can take it off. It cannot be added again." : description);
  write("kbd", key || (borrowing.includes(name) ? `⇧${borrowing.indexOf(name) + 1}` : ""));
  row.title = [path.join(" › "), description].filter(Boolean).join("\n");
  if (!retired) row.querySelector(".chip").remove();
  if (!scheme.nested) for (const button of row.querySelectorAll("[data-direction]")) button.remove();
  else for (const button of row.querySelectorAll("[data-direction]")) button.disabled = !hasRelatives(label, button.dataset.direction);
  if (!retired) drawScore(row.querySelector(".confidence"), label);
  row.querySelector("input").checked = isTicked(label);
  rows.set(name, row);
  return retired ? row : tinted(row, label.hue);
}

// Where the tick comes from a verdict or an earlier answer, the model's score could contradict it.
function drawScore(confidence, label) {
  const { suggestion, judged, labels } = item;
  if (scoreOf(label) === null || judged.includes(label.name) || labels.includes(label.name)) return;
  const suggested = suggestion.labels.includes(label.name);
  if (firstTicks.has(label.name) !== suggested) return;
  confidence.textContent = scoreText(scoreOf(label), { suggested, calibrated: suggestion.calibrated });
  confidence.classList.toggle("scored", confidence.textContent.endsWith("%"));
  confidence.style.setProperty("--score", confidence.textContent);
}

// Shows the article's own list or, in its place, these labels.
export function showRows(labels) {
  rows = new Map();
  list.classList.toggle("found", Boolean(labels));
  list.replaceChildren(...(labels ? [["", labels]] : sections).flatMap(([heading, members]) => {
    if (!heading || !members.length) return members.map(drawRow);
    return element("div", { role: "group", ariaLabel: heading }, element("p", { className: "list-heading", ariaHidden: "true" }, heading), ...members.map(drawRow));
  }));
  list.dispatchEvent(new Event("drawn"));
}

// Ticks or unticks a label, which joins the article's list if need be. Ticking one of a group unticks the others.
export function setTick(label, wanted) {
  const isListed = listed().some(({ name }) => name === label.name);
  if (!isListed) {
    const [, members] = sections.find(([heading]) => heading === groupHeading(label.group)) ?? sections.at(scheme.whole ? -1 : -2);
    members.unshift({ ...label, synonym: "" });
  }
  if (wanted && label.group) for (const other of ticked()) if (other.group === label.group) ticks.delete(other.name);
  if (wanted) ticks.add(label.name);
  else ticks.delete(label.name);
  if (!isListed && !list.matches(".found")) showRows();
  for (const [name, row] of rows) row.querySelector("input").checked = ticks.has(name);
  list.dispatchEvent(new Event("ticked"));
}

export function labelFor({ key, code, shiftKey }) {
  const borrowed = shiftKey && /^Digit/.test(code) ? borrowing[code.at(-1) - 1] : null;
  return scheme.labels.find((label) => label.key === key.toLowerCase()) ?? (borrowed ? labelNamed(borrowed) : null);
}

list.addEventListener("change", ({ target }) => setTick(labelAt(target), target.checked));
list.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const shown = shownRows();
  shown[shown.indexOf(event.target.closest(".choice")) + step]?.querySelector("input").focus();
});
