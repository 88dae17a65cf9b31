// Other labels in place of the article's list: those that match what is typed, broader or narrower ones, or a group's.

import { isTicked, labelAt, listed, rowOf, setTick, showRows, shownRows } from "./choices.js";
import { showProblem } from "./desk.js";
import { byId } from "./dom.js";
import { busy } from "./guard.js";
import { filtered, hasRelatives, matching, relatives, scheme } from "./scheme.js";

const [list, finder] = [byId("labels"), byId("find")];

let view = null; // What is shown instead of the article's list: its `labels`, and what was `typed` or is being `replaced`.
let pointer = 0;
let turn = 0; // It moves on with each change of view, so that a late reply is dropped.
let searching = null; // The latest search, as [typed, its reply].
let ticking = Promise.resolve(); // Ends when the labels that were typed ahead of the server are ticked.
let missed = false; // One of those was not found, and the curator may not have noticed.
let moved = false; // Within a group that was asked for. Until then, Enter is only Save pressed again.

// Waits for the labels that were typed ahead, and says whether all were found. It tells of a miss only once.
export async function typedLabelsFound() {
  await ticking;
  const found = !missed;
  missed = false;
  return found;
}

export const startFinding = () => finder.focus();
const focusRow = (row) => row?.querySelector("input").focus();

function open(shown, heading = "") {
  turn += 1;
  view = shown;
  showRows(view?.labels);
  byId("view").hidden = !heading;
  byId("view-heading").textContent = heading;
  point(0);
}

// Goes back to the article's list. The focus goes to `label`'s row, if one is given.
export function closeView(label) {
  finder.value = "";
  open(null);
  if (label && rowOf(label)) focusRow(rowOf(label));
  else byId("title").focus({ preventScroll: true });
}

// Someone who is typing a label as the next article comes means that article.
export const resetView = () => (document.activeElement === finder ? find() : closeView());

function point(place) {
  const rows = shownRows();
  pointer = Math.max(0, Math.min(place, rows.length - 1));
  const pointed = document.activeElement === finder ? rows[pointer] : null;
  for (const row of rows) row.classList.toggle("pointed", row === pointed);
  pointed?.scrollIntoView({ block: "nearest" });
}

function search(typed) {
  if (searching?.[0] !== typed) searching = [typed, matching(typed)];
  return searching[1].finally(() => (searching = searching?.[0] === typed ? null : searching));
}

const howMany = ({ results, count }) => (count > results.length ? `These are ${results.length} of ${count.toLocaleString("en")}. Typing finds the others.` : "");

async function find() {
  const [typed, asked] = [finder.value.trim(), ++turn];
  if (!typed) return open(null);
  const found = scheme.whole ? filtered(listed(), typed) : await search(typed).catch(showProblem);
  if (found && asked === turn) open({ labels: found.results, typed }, found.count ? howMany(found) : "No label matches.");
}

// Enter can come before the server's reply. The keys after it are commands again, and saving waits.
function tickWhenFound(typed, wanted) {
  const found = Promise.allSettled([search(typed), ticking]);
  closeView();
  ticking = found.then(([{ value, reason }]) => {
    if (value?.results.length) return setTick(value.results[0], wanted);
    missed = true;
    showProblem(reason ?? new Error(`No label matches “${typed}”.`));
  });
}

function choose(label, wanted, { byRow }) {
  if (view?.replaced && wanted) setTick(view.replaced, false);
  setTick(label, wanted);
  closeView(byRow ? label : null);
}

// Shows a label's parents or children. Choosing one of them replaces the ticked label that the walk began at.
export async function walk(label, direction) {
  const asked = ++turn;
  const found = hasRelatives(label, direction) ? await relatives(label, direction).catch(showProblem) : { results: [] };
  if (!found || asked !== turn) return;
  if (!found.results.length) {
    byId("view").hidden = !view;
    byId("view-heading").textContent = `No label is ${direction} than ${label.name}.`;
    return;
  }
  const start = view?.start ?? label;
  const replaced = isTicked(start) && !view?.group ? start : null;
  const how = replaced ? `Enter puts one in place of ${replaced.name}, and Space adds it.` : "";
  finder.value = "";
  open({ labels: found.results, start, replaced }, `${direction === "broader" ? "Broader" : "Narrower"} than ${label.name}. ${how} ${howMany(found)}`);
  focusRow(rowOf(start) ?? shownRows()[0]);
}

export function askForGroup(group) {
  finder.value = "";
  open({ labels: listed().filter((label) => label.group === group), group }, `One more thing: every article here needs a label for “${group}”. Tick one, with ↓ and Space, then save.`);
  byId("view").scrollIntoView({ block: "center" });
  focusRow(shownRows()[0]);
  moved = false;
}

const DIRECTIONS = { "<": "broader", ">": "narrower" };
const ON_A_ROW = { ...DIRECTIONS, ArrowLeft: "broader", ArrowRight: "narrower" };

function onFinderKey({ key, shiftKey }) {
  const typed = finder.value.trim();
  const isCurrent = (view?.typed ?? "") === typed;
  const pointed = isCurrent && shownRows()[pointer] ? labelAt(shownRows()[pointer]) : null;
  if (key === "Escape") closeView();
  else if (key === "ArrowDown" && !typed && !scheme.whole) focusRow(shownRows()[0]);
  else if (key === "ArrowDown" || key === "ArrowUp") point(pointer + (key === "ArrowDown" ? 1 : -1));
  else if (key in DIRECTIONS && pointed) walk(pointed, DIRECTIONS[key]);
  else if (key in DIRECTIONS && typed && !isCurrent) search(typed).then(({ results }) => results.length && walk(results[0], DIRECTIONS[key]), showProblem);
  else if (key !== "Enter" || busy) return;
  else if (!typed && !pointer) closeView();
  else if (!isCurrent) tickWhenFound(typed, !shiftKey);
  else if (pointed) choose(pointed, !shiftKey, { byRow: false });
}

finder.addEventListener("input", find);
finder.addEventListener("focus", () => (missed = false));
for (const type of ["focus", "blur"]) finder.addEventListener(type, () => point(0));
finder.addEventListener("keydown", (event) => {
  event.stopPropagation(); // Letters are not commands here.
  const isCommand = ["Escape", "ArrowDown", "ArrowUp", "Enter"].includes(event.key) || (scheme.nested && event.key in DIRECTIONS);
  if (event.isComposing || !isCommand) return;
  event.preventDefault();
  onFinderKey(event);
});

list.addEventListener("keydown", (event) => {
  const label = labelAt(event.target);
  if (!label || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key.startsWith("Arrow")) moved = true;
  if (event.key in ON_A_ROW && scheme.nested) walk(label, ON_A_ROW[event.key]);
  else if (event.key === "Escape") closeView(view?.start);
  else if (event.key !== "Enter" || !view) return;
  else if (!busy && !event.repeat && (moved || !view.group)) choose(label, true, { byRow: true });
  event.preventDefault();
  event.stopPropagation();
});
list.addEventListener("click", ({ target }) => target.dataset.direction && walk(labelAt(target), target.dataset.direction));
list.addEventListener("ticked", () => view?.group && view.labels.some(isTicked) && closeView());
byId("close-view").addEventListener("click", () => closeView());
