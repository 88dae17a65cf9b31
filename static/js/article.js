// Draws an article with its evidence.

import { byId, element, highlighted } from "./dom.js";

const RETRACTED = "This article has been retracted.";
const DELETED = "This record has been deleted from PubMed.";

function evidenceMark(textContent, span) {
  const made = element("mark", { textContent, title: span.label, className: span.kind ?? "" });
  return tinted(made, span.hue);
}

export function tinted(node, hue) {
  node.dataset.hue = hue;
  node.style.setProperty("--hue", hue);
  return node;
}

function drawSection(characters, { start, body, end }, spans, mark) {
  const piece = (from, to) => {
    const within = spans.map((span) => ({ ...span, start: Math.max(span.start - from, 0), end: Math.max(span.end - from, 0) }));
    return highlighted(characters.slice(from, to).join(""), within, mark);
  };
  const heading = body > start ? [element("strong", { className: "section" }, ...piece(start, body))] : [];
  return element("p", {}, ...heading, ...piece(body, end));
}

// Each span has its `label` and `hue`, and a whole sentence has a `kind`.
export const drawText = (item, spans) => drawMarked(item, (field) => spans.filter((span) => span.field === field), evidenceMark);

// Draws the title and the abstract. `spansIn` gives a field's spans, and `mark` makes the element for one.
export function drawMarked(item, spansIn, mark) {
  byId("title").replaceChildren(...highlighted(item.title || "Untitled", spansIn("title"), mark));
  const [characters, spans] = [Array.from(item.abstract), spansIn("abstract")];
  byId("abstract").replaceChildren(...(item.abstract
    ? item.sections.map((section) => drawSection(characters, section, spans, mark))
    : [element("p", { className: "muted" }, "This record has no abstract.")]));
}

export function drawDetails(item) {
  const link = (textContent, href) => element("span", {}, element("a", { textContent, href, target: "_blank", rel: "noreferrer" }));
  const parts = [item.journal, item.year, item.publication_types.join(", ")].filter(Boolean).map((textContent) => element("span", { textContent }));
  if (item.pmid) parts.push(link(`PMID ${item.pmid}`, `https://pubmed.ncbi.nlm.nih.gov/${encodeURIComponent(item.pmid)}/`));
  if (item.doi) parts.push(link("DOI", `https://doi.org/${encodeURIComponent(item.doi).replaceAll("%2F", "/")}`));
  parts.push(link("History", `${byId("review").dataset.items}${item.id}/`));
  if (item.text_changed) parts.push(element("span", {}, element("strong", { className: "chip warn" }, "Text changed")));
  byId("citation").replaceChildren(...parts);
  Object.assign(byId("retraction"), { textContent: item.retracted ? RETRACTED : DELETED, hidden: !(item.retracted || item.deleted) });
  byId("keywords").textContent = item.keywords.length ? `Keywords: ${item.keywords.join("; ")}` : "";
}
