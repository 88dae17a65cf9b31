// Draws a document block by block, with a span for each sentence.

import { element, highlighted } from "./dom.js";

// Returns the sentences' spans, in order. Those in the title, as in a PubMed record, come first.
export function drawCopy(container, { title = "", text, blocks, sentences }) {
  const spans = [];
  function paragraph(kind, characters, start, end, inside) {
    const made = element("p", { className: kind });
    made.classList.toggle("marked", inside[0]?.start > start); // A pasted list brings its own bullets.
    for (const sentence of inside) {
      spans.push(element("span", { className: "sentence" }, characters.slice(sentence.start, sentence.end).join("")));
      made.append(characters.slice(start, sentence.start).join(""), spans.at(-1));
      start = sentence.end;
    }
    made.append(characters.slice(start, end).join(""));
    return made;
  }
  const inTitle = sentences.filter(({ field }) => field === "title");
  container.replaceChildren(...(inTitle.length ? [paragraph("heading", Array.from(title), 0, Infinity, inTitle)] : []));
  const characters = Array.from(text);
  let first = inTitle.length;
  for (const { kind, start, end } of blocks) {
    let last = first;
    while (sentences[last]?.start < end) last++;
    container.append(paragraph(kind, characters, start, end, sentences.slice(first, last)));
    first = last;
  }
  return spans;
}

export function shade(span, look, risk) {
  span.dataset.look = look;
  span.style.setProperty("--risk", risk ?? 0);
}

export function markWords(span, phrases) {
  span.replaceChildren(...highlighted(span.textContent, phrases, (piece) => element("mark", {}, piece)));
}
