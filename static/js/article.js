// Draws an article with its evidence. Text only ever enters the page as text nodes.

const byId = (id) => document.getElementById(id);

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

// Where spans overlap, the first in the list wins. Offsets count code points, not UTF-16 units.
function highlighted(text, spans) {
  const characters = Array.from(text);
  const owners = new Array(characters.length);
  for (const span of spans.toReversed()) owners.fill(span, span.start, span.end);
  const nodes = [];
  for (let start = 0, end = 1; end <= characters.length; end++) {
    if (end < characters.length && owners[end] === owners[start]) continue;
    const [span, piece] = [owners[start], characters.slice(start, end).join("")];
    const mark = span && element("mark", { textContent: piece, title: span.label, className: span.isSentence ? "sentence" : "" });
    if (mark) mark.dataset.hue = span.hue;
    nodes.push(mark ?? piece);
    start = end;
  }
  return nodes;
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
    byId(field).replaceChildren(...highlighted(item[field] || absent, shown.filter((span) => span.field === field)));
  }
}

export function drawDetails(item) {
  const link = (textContent, href) => element("a", { textContent, href, target: "_blank", rel: "noreferrer" });
  const parts = [item.journal, item.year, item.publication_types.join(", ")].filter(Boolean).map((textContent) => element("span", { textContent }));
  if (item.pmid) parts.push(link(`PMID ${item.pmid}`, `https://pubmed.ncbi.nlm.nih.gov/${item.pmid}/`));
  if (item.doi) parts.push(link("DOI", `https://doi.org/${encodeURIComponent(item.doi)}`));
  byId("citation").replaceChildren(...parts);
  byId("keywords").textContent = item.keywords.length ? `Keywords: ${item.keywords.join("; ")}` : "";
}
