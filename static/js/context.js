// What is shown around an article: why it is here, people's answers side by side, and similar articles.

import { call } from "./api.js";
import { chip } from "./choices.js";
import { api, queue } from "./desk.js";
import { byId, element } from "./dom.js";
import { asMarks } from "./evidence.js";
import { lookUp } from "./scheme.js";

function verdict({ labels, ruled_out: ruledOut }) {
  if (labels.length) return labels.flatMap((name) => [chip(name), " "]);
  return [ruledOut.length ? `Not ${ruledOut.join(", not ")}` : "No label applies"];
}

function modeOf({ adjudicating, decided_by: decidedBy, state, audit, suggestion, hint, answers }) {
  if (hint && queue === "recheck") return `Some labels have not been considered for this article. The model would add: ${hint.join(", ") || "nothing, but it is unsure"}.`;
  if (hint) return `Second look. The ticks are the labels that it has. The model would choose: ${hint.join(", ") || "no label"}.`;
  if (decidedBy === "automatic") return "These labels are automatic. Your decision replaces them.";
  if (adjudicating) return state === "disputed" ? "Your decision is final. What all agree on is ticked." : "Your decision overrules the others on this article.";
  if (decidedBy === "adjudicated") return "A reviewer decided this article. Your answer is recorded, but theirs stands.";
  if (state === "disputed") return "This article is waiting for a reviewer. You can still change your answer.";
  if (state === "out-of-scope") return "This article is marked as out of scope.";
  if (state === "decided") return "This article is already decided. If you contradict another curator, a reviewer settles it.";
  if (answers.length) return "You have answered this article. Saving replaces your answer.";
  if (audit) return "This is an audit article. It comes without suggestions, so that your answer can measure the model.";
  return suggestion ? "" : "No suggestion yet. You can decide without one.";
}

const denies = ({ action, labels, judged }, name) => !labels.includes(name) && (action === "unsure" || judged.includes(name));
const shared = (answers) => {
  const labelled = answers.filter(({ action }) => action !== "out-of-scope");
  return [...new Set(labelled.flatMap(({ labels }) => labels))].filter((name) => !labelled.some((answer) => denies(answer, name)));
};

export function startingLabels(item) {
  if (item.adjudicating && item.state === "disputed") return shared(item.answers);
  const own = !item.judged.length && item.answers.find(({ own }) => own);
  if (own) return own.labels;
  const proposed = item.suggestion?.labels ?? item.hint ?? [];
  return [...item.labels, ...proposed.filter((name) => item.choices.includes(name) && !item.judged.includes(name))];
}

// The labels that a person or the model's second look has named. A large scheme lists them whatever their scores.
export const labelsAtIssue = ({ answers, hint }) => [...answers.flatMap(({ labels }) => labels), ...(hint ?? [])];

// The marks that an answer starts from: one's own, or else the article's, or in a dispute everybody's.
export function standingEvidence({ state, answers, evidence, adjudicating }) {
  const merged = new Map();
  const own = answers.find(({ own }) => own)?.evidence;
  const sources = adjudicating && state === "disputed" ? answers.map((answer) => answer.evidence) : [own, evidence];
  for (const source of sources) {
    for (const [name, marks] of Object.entries(asMarks(source))) {
      const kept = merged.get(name) ?? [];
      const isNew = (mark) => !kept.some(({ field, start, end }) => field === mark.field && start === mark.start && end === mark.end);
      merged.set(name, [...kept, ...marks.filter((mark) => isNew(mark) && (!mark.rejected || source === own))]);
    }
  }
  return Object.fromEntries(merged);
}

const AGREED_LISTED = 6; // More labels that all agree on are only counted, so that the differences stand out.

function answerCard(answer, answers, adopt) {
  const { username, how, action, labels, judged, note } = answer;
  const rejected = how === "bulk" && !labels.length ? judged : []; // As in the grid, which says nothing of the other labels.
  const named = [...new Set([...answers.flatMap((each) => each.labels), ...rejected])].filter((name) => labels.includes(name) || denies(answer, name)).sort();
  const [agreed, marks] = [shared(answers), new Map(Object.entries(asMarks(answer.evidence)))];
  const line = (name) => {
    const has = labels.includes(name);
    const quotes = (marks.get(name) ?? []).filter((mark) => !mark.rejected).map(({ text }) => element("q", { className: "muted", title: text }, text));
    return element("li", { className: agreed.includes(name) ? "" : "contested" }, has ? "✓ " : "✗ ", has ? chip(name) : element("span", { className: "muted" }, `Not ${name}`), ...quotes);
  };
  const folded = agreed.length > AGREED_LISTED ? named.filter((name) => agreed.includes(name)) : [];
  const lines = element("ul", {}, ...named.filter((name) => !folded.includes(name)).map(line));
  const flag = { unsure: "Unsure", "out-of-scope": "Out of scope" }[action];
  const card = element("div", { className: "card" }, element("h2", {}, username, " ", element("span", { className: "muted" }, how)));
  if (flag) card.append(element("p", {}, element("span", { className: "chip warn" }, flag)));
  if (action !== "out-of-scope") card.append(named.length ? lines : element("p", {}, action === "label" ? "No label applies" : "Nothing ticked"));
  if (folded.length && action !== "out-of-scope") {
    card.append(element("details", {}, element("summary", {}, `${folded.length} labels that nobody disputes`), element("ul", {}, ...folded.map(line))));
  }
  if (note) card.append(element("p", {}, element("q", {}, note)));
  if (action !== "out-of-scope") card.append(element("button", { onclick: () => adopt(answer) }, "Use these labels"));
  return card;
}

export function drawContext(item, adopt) {
  Object.assign(byId("mode"), { textContent: modeOf(item), hidden: !modeOf(item) });
  byId("answers").hidden = item.state !== "disputed" && item.answers.every(({ own, note }) => own && !note);
  byId("answers").replaceChildren(...item.answers.map((answer) => answerCard(answer, item.answers, adopt)));
  byId("similar").hidden = item.audit || (item.state === "open" && !item.suggestion);
  drawSimilar();
}

async function drawSimilar() {
  const [id, list] = [byId("desk").dataset.item, byId("similar").querySelector("ul")];
  list.replaceChildren();
  if (!byId("similar").open || byId("similar").hidden) return;
  const similar = await call(`${api}items/${id}/similar/`).catch((error) => error);
  if (similar.length) await lookUp(similar.flatMap(({ labels }) => labels)).catch(() => {}); // Only for their colours.
  if (id !== byId("desk").dataset.item) return;
  const row = (other) => element(
    "li", {},
    element("a", { href: `${byId("review").dataset.items}${other.id}/`, target: "_blank" }, other.title || "Untitled"),
    element("p", {}, ...verdict(other), element("span", { className: "muted" }, ` ${other.decided_by}`)),
  );
  const nothing = similar.message ?? "None yet. They appear as articles are decided, once the language model has read them.";
  list.replaceChildren(...(similar.length ? similar.map(row) : [element("li", { className: "muted" }, nothing)]));
}

byId("similar").addEventListener("toggle", () => {
  byId("title").focus({ preventScroll: true }); // Or the next Enter would close it again.
  drawSimilar();
});
