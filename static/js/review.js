// The review loop: show an item, take the curator's keys, save, show the next.

import { call, newKey } from "./api.js";
import { drawDetails, drawText } from "./article.js";
import { POLL_MILLISECONDS, act, api, busy, onClick, queue, report, showEmpty, takeFromQueue, undoLast } from "./desk.js";
import { all, byId, percent } from "./dom.js";

const LABELS_THAT_FIT = 9; // With more, the likely ones come first.

const choices = all(".choice").map((row) => ({ ...row.dataset, row, box: row.querySelector("input") }));
const ticked = () => choices.filter(({ box }) => box.checked);

let item = null;
let key = null; // Stays the same while the answer does, so sending it twice records it once.
let touched = false;
let withSkipped = false;
let pollingPaused = false;

function modeOf({ adjudicating, decided_by: decidedBy, state, audit, suggestion, hint }) {
  if (hint && queue === "recheck") return `Nobody has judged every label here. The model would add: ${hint.join(", ") || "nothing, but it is unsure"}.`;
  if (hint) return `Second look. The ticks are the labels that it has. The model would choose: ${hint.join(", ") || "no label"}.`;
  if (decidedBy === "automatic") return "These labels are automatic. Your decision replaces them.";
  if (adjudicating) return "Your decision overrules the others on this article.";
  if (decidedBy === "adjudicated") return "A reviewer decided this article. Your answer is logged, but theirs stands.";
  if (state === "disputed") return "Curators disagree on this article. A reviewer will settle it.";
  if (state !== "open") return "This article is already decided. If you contradict another curator, a reviewer settles it.";
  if (audit) return "Audit item. It comes without suggestions, so that your answer can measure the model.";
  return suggestion ? "" : "No suggestion yet. You can decide without one.";
}

function show(served, { labels } = {}) {
  if (served && served.choices.join(";") !== choices.map(({ name }) => name).join(";")) return location.reload();
  [item, key, touched] = [served, newKey(), Boolean(labels)];
  byId("desk").hidden = !item;
  byId("desk").dataset.item = item?.id ?? "";
  if (!item) return showEmpty();
  byId("empty").hidden = true;
  for (const { name, box, row } of choices) {
    const likely = item.judged.includes(name) ? item.labels : (item.suggestion?.labels ?? item.hint ?? []);
    box.checked = (labels ?? likely).includes(name);
    const score = item.suggestion?.scores[name];
    const confidence = row.querySelector(".confidence");
    confidence.textContent = typeof score === "number" ? percent(score) : "";
    confidence.style.setProperty("--score", confidence.textContent);
  }
  byId("mode").textContent = modeOf(item);
  byId("mode").hidden = !modeOf(item);
  drawDetails(item);
  showTicks();
  if (choices.length > LABELS_THAT_FIT) {
    const weight = ({ name, box }) => box.checked + (Number(item.suggestion?.scores[name]) || 0);
    byId("labels").append(...choices.toSorted((a, b) => weight(b) - weight(a)).map(({ row }) => row));
  }
  byId("title").focus({ preventScroll: true }); // Or Enter would press whichever button was last clicked.
  scrollTo(0, 0);
  byId("labels").scrollTop = 0;
}

// Ticks can be scrolled out of sight, so what Enter would save is also spelled out beside the button.
function showTicks() {
  drawText(item, ticked());
  byId("answer").textContent = ticked().map(({ name }) => name).join(", ") || "No label applies";
}

const takeNext = () => (queue ? takeFromQueue() : call(`${api}next/`, { skipped: withSkipped }));

async function submit(path, body, describe) {
  const decision = await call(api + path, { item: item.id, ...body }).catch(async (error) => {
    if (error.message.includes("has no item")) { // It was merged away, or its import was undone.
      await show(await takeNext());
      throw new Error("That article has been removed from the collection, so nothing was saved. Here is the next.");
    }
    throw error;
  });
  touched = true;
  report(describe(decision), decision.id);
  await show(await takeNext());
}

const save = () => item && submit(
  "decisions/",
  { key, labels: ticked().map(({ name }) => name), judged: item.choices },
  ({ labels }) => `Saved: ${labels.join(", ") || "no label applies"}`,
);

const skip = () => item && submit("skips/", { key: `skip-${key}` }, () => "Skipped");

async function undo() {
  const served = await undoLast((id) => call(`${api}decisions/${id}/undo/`, {}));
  if (served) await show(served, served.undone.action === "label" ? served.undone : {});
}

// Articles may arrive, others' holds expire, and the first suggestions follow an import by seconds.
async function poll() {
  const awaitsSuggestion = () => item && !item.suggestion && !item.audit && !touched && item.state === "open";
  if (busy || pollingPaused || document.hidden) return;
  if (!item) {
    if ((await showEmpty()) && !item) act(async () => show(await takeNext()));
  } else if (awaitsSuggestion()) {
    const waiting = item;
    const { quick_version: ready } = await call(api);
    if (ready && item === waiting && awaitsSuggestion()) {
      const served = await takeNext();
      if (served?.id === waiting.id && served.suggestion && item === waiting && !touched && !busy) show(served);
    }
  }
}

for (const choice of choices) {
  const spotlight = () => item && drawText(item, [choice], { withSentence: true });
  const restore = () => item && drawText(item, ticked());
  choice.box.addEventListener("change", () => {
    [key, touched] = [newKey(), true];
    showTicks();
    choice.row.scrollIntoView({ block: "nearest" });
  });
  for (const type of ["mouseenter", "focusin"]) choice.row.addEventListener(type, spotlight);
  for (const type of ["mouseleave", "focusout"]) choice.row.addEventListener(type, restore);
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const pressed = event.key.toLowerCase();
  if (pressed === "enter" && event.target.closest("a, button")) return;
  const action = { enter: save, s: skip, u: undo }[pressed];
  const choice = item && choices.find(({ key }) => key === pressed);
  if (!action && !choice) return;
  event.preventDefault();
  if (event.repeat) return;
  if (action) act(action);
  else if (!busy) choice.box.click();
});

onClick(byId("save"), save);
onClick(byId("skip"), skip);
for (const button of all(".undo")) button.addEventListener("click", () => act(undo));
byId("revisit").addEventListener("click", () => {
  withSkipped = true;
  act(async () => show(await takeNext()));
});

const chosen = new URLSearchParams(location.search).get("item");
if (chosen) history.replaceState(null, "", location.pathname);
report("");
act(async () => {
  pollingPaused = Boolean(chosen); // If that article is refused, another must not take its place.
  const served = await (chosen ? call(`${api}next/`, { item: chosen }) : takeNext());
  pollingPaused = false;
  await show(served);
});
setInterval(() => poll().catch(() => {}), POLL_MILLISECONDS); // A failed poll is simply tried again.
