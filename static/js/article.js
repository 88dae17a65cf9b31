// Draws an article with its evidence.

import { byId, element, highlighted } from "./dom.js";

const FLAGS = [["retracted", "Retracted", "failed"], ["deleted", "Deleted from PubMed", "failed"], ["text_changed", "Text changed", "warn"]];

function mark(textContent, span) {
  const made = element("mark", { textContent, title: span.label, className: span.isSentence ? "sentence" : "" });
  made.dataset.hue = span.hue;
  return made;
}

// `choices` are the labels whose evidence to show. The best sentence would swamp more than one of them.
export function drawText(item, choices, { withSentence = false } = {}) {
  const isSentence = (span) => item.sentences.some((s) => s.field === span.field && s.start === span.start && s.end === span.end);
  const spans = choices.flatMap(({ name, hue }) => {
    const evidence = Object.hasOwn(item.suggestion?.evidence ?? {}, name) ? item.suggestion.evidence[name] : [];
    return evidence.map((span) => ({ ...span, label: name, hue, isSentence: evidence.length > 1 && isSentence(span) }));
  });
  const shown = spans.filter((span) => withSentence || !span.isSentence);
  for (const [field, absent] of [["title", "Untitled"], ["abstract", "This record has no abstract."]]) {
    byId(field).replaceChildren(...highlighted(item[field] || absent, shown.filter((span) => span.field === field), mark));
  }
}

export function drawDetails(item) {
  const link = (textContent, href) => element("a", { textContent, href, target: "_blank", rel: "noreferrer" });
  const parts = [item.journal, item.year, item.publication_types.join(", ")].filter(Boolean).map((textContent) => element("span", { textContent }));
  if (item.pmid) parts.push(link(`PMID ${item.pmid}`, `https://pubmed.ncbi.nlm.nih.gov/${item.pmid}/`));
  if (item.doi) parts.push(link("DOI", `https://doi.org/${encodeURIComponent(item.doi)}`));
  for (const [flag, textContent, look] of FLAGS) {
    if (item[flag]) parts.push(element("span", {}, element("strong", { textContent, className: `chip ${look}` })));
  }
  byId("citation").replaceChildren(...parts);
  byId("keywords").textContent = item.keywords.length ? `Keywords: ${item.keywords.join("; ")}` : "";
}
