// The grid: one label's confident suggestions, a page at a time.

import { call, newKey } from "./api.js";
import { byId, counted, element } from "./dom.js";
import { isDeliberate, isForPage, isSinglePress, noteShown, runAlone } from "./guard.js";
import { scoreText } from "./scores.js";

const MAX_LEFT = 500; // The most that the server takes.
const LOOK_MILLISECONDS = 600; // A second press of Enter is no look at the page that has just come.
const WORDS = { yes: ["Applies", "done"], no: ["Does not apply", "failed"], leave: ["Left for review", ""] };

const api = byId("grid").dataset.api;
const accepted = JSON.parse(byId("accepted").textContent); // The pages that can be undone.
let page = { label: "", cards: [] };
let left = [];
let onScreen;

const marked = (pieces) => pieces.map(({ text, marked }) => (marked ? element("mark", {}, text) : text));
const chosen = (choice) => page.cards.filter((card) => card.choice === choice).map((card) => card.item.id);
const say = (text) => (byId("status").textContent = text);

class Card {
  constructor(item, choice) {
    const button = (text, onclick) => element("button", { className: "plain", tabIndex: -1, onclick }, text);
    const title = item.title.some(({ text }) => text) ? marked(item.title) : ["Untitled"];
    const replaces = item.replaces ? element("p", { className: "note warn" }, `If it applies, it replaces “${item.replaces}”.`) : "";
    this.item = item;
    this.box = element("input", { type: "checkbox", onchange: () => this.choose(this.box.checked ? "yes" : "no") });
    this.text = element("p", { className: "snippet" }, ...marked(item.snippet));
    this.chip = element("span");
    this.label = element("label", {}, this.box, element("span", {}, ...title));
    this.footer = element(
      "footer",
      {},
      this.chip,
      item.retracted ? element("span", { className: "chip failed" }, "Retracted") : "",
      element("span", { className: "muted" }, scoreText(item.confidence, { suggested: true, calibrated: item.calibrated })),
      item.abstract ? button("Abstract", () => this.unfold()) : "",
      button("Leave", () => this.leave()),
    );
    this.node = element("li", { className: "card" }, this.label, this.text, replaces, this.footer);
    this.node.onclick = ({ target }) => {
      if (!target.closest("label, button") && getSelection().isCollapsed) this.box.click();
      this.box.focus({ preventScroll: true });
    };
    this.choose(choice);
  }

  get unseen() {
    return [this.label, this.footer].find((part) => !part.dataset.seen);
  }

  choose(choice) {
    const [words, tone] = WORDS[choice];
    this.choice = this.node.dataset.choice = choice;
    Object.assign(this.box, { checked: choice === "yes", indeterminate: choice === "leave" });
    Object.assign(this.chip, { textContent: words, className: `chip ${tone}` });
    showVerdict();
  }

  leave() {
    this.choose(this.choice === "leave" ? "yes" : "leave");
  }

  unfold() {
    this.unfolded = !this.unfolded;
    this.text.replaceChildren(...(this.unfolded ? [this.item.abstract] : marked(this.item.snippet)));
  }

  focus(block = "nearest") {
    this.box.focus({ preventScroll: true });
    this.node.scrollIntoView({ block });
  }
}

function showVerdict() {
  const refused = chosen("no").length;
  byId("verdict").textContent = `Accept ${chosen("yes").length}${refused ? `, reject ${refused}` : ""}`;
}

// A card has been seen once both its title and its footer have been on the screen, clear of the dock.
function watch(cards) {
  onScreen?.disconnect();
  onScreen = new IntersectionObserver(
    (entries) => entries.forEach(({ target, isIntersecting }) => isIntersecting && (target.dataset.seen = "yes")),
    { rootMargin: `0px 0px -${byId("dock").offsetHeight}px 0px` },
  );
  for (const card of cards) [card.label, card.footer].forEach((part) => onScreen.observe(part));
}

function show(label, { items, guideline, unticked = [] }) {
  const cards = items.map((item) => new Card(item, unticked.includes(item.id) ? "no" : "yes"));
  page = { label, cards, key: newKey() };
  noteShown(null, LOOK_MILLISECONDS);
  byId("label").value = label;
  Object.assign(byId("guideline"), { textContent: guideline ?? "", hidden: !guideline });
  byId("cards").replaceChildren(...cards.map((card) => card.node));
  byId("welcome").hidden = Boolean(label);
  byId("finished").hidden = !label || cards.length > 0;
  byId("accept").hidden = !cards.length;
  byId("dock").hidden = !label && !accepted.length;
  history.replaceState(null, "", label ? `?${new URLSearchParams({ label })}` : location.pathname);
  showVerdict();
  scrollTo(0, 0);
  watch(cards);
  // Arrow keys go through a menu's options one by one, so it keeps the focus until they tab on.
  if (!document.activeElement.matches("select:focus-visible")) cards[0]?.box.focus({ preventScroll: true });
}

async function load(news = "") {
  const params = () => ({ label: byId("label").value, min_confidence: Number(byId("floor").value), without: left });
  const asked = params();
  const reply = asked.label ? await call(`${api}next/`, asked) : { items: [], count: 0 };
  if (JSON.stringify(asked) !== JSON.stringify(params())) return load(news);
  show(asked.label, reply);
  say(asked.label ? `${news} ${counted(reply.count, "suggestion")} to go.` : news);
}

async function accept() {
  if (!page.cards.length) return load();
  const unseen = page.cards.find((card) => card.unseen);
  if (unseen) {
    unseen.focus(unseen.unseen === unseen.label || unseen.node.offsetHeight < innerHeight / 2 ? "start" : "end");
    return say("Look at the rest of the page first.");
  }
  const { label, key } = page;
  const reply = await call(`${api}accept/`, { label, key, ticked: chosen("yes"), unticked: chosen("no") });
  if (reply.decisions.length) accepted.push({ label, decisions: reply.decisions });
  left = [...left, ...chosen("leave")].slice(-MAX_LEFT);
  page.cards = []; // Should the next page fail to come, Enter asks for it again.
  byId("cards").replaceChildren();
  byId("verdict").textContent = "Next page";
  const passed = reply.passed_over.length;
  await load(`Saved ${reply.decisions.length}${passed ? `; ${passed} had changed or been taken meanwhile` : ""}.`);
}

async function undo() {
  if (!accepted.length) return;
  const reply = await call(`${api}undo/`, accepted.at(-1));
  const { label } = accepted.pop();
  byId("label").value = label;
  if (!reply.items.length) return load("Took the page back.");
  show(label, reply);
  say("Took the page back.");
}

function showProblem(error) {
  Object.assign(byId("problem"), { textContent: error.message, hidden: false });
  byId("dock").hidden = false;
  if (page.cards.length) byId("label").value = page.label; // These cards are still that label's.
}

const attempt = (work) => runAlone(async () => {
  byId("problem").hidden = true;
  await work().catch(showProblem);
  byId("undo").disabled = !accepted.length;
});

function neighbour(card, key) {
  const columns = getComputedStyle(byId("cards")).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[key];
  return step && (card ? (page.cards[page.cards.indexOf(card) + step] ?? card) : page.cards[0]);
}

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (!isForPage(event) || target.matches("select, #label")) return;
  const card = page.cards.find(({ node }) => node.contains(target));
  const next = neighbour(card, key);
  const action = {
    enter: () => isDeliberate(event) && attempt(accept),
    u: () => attempt(undo),
    a: () => card?.unfold(),
    s: () => card?.leave(),
  }[key.toLowerCase()];
  if (next || action) event.preventDefault();
  if (next) next.focus();
  else if (isSinglePress(event)) action?.();
});
byId("accept").onclick = (event) => isDeliberate(event) && attempt(accept);
byId("undo").onclick = (event) => isSinglePress(event) && attempt(undo);
byId("label").onchange = byId("floor").onchange = () => attempt(load);
attempt(load);
