// Building pages from text. Text only ever enters a page as text nodes.

export const byId = (id) => document.getElementById(id);
export const all = (selector) => [...document.querySelectorAll(selector)];
export const percent = (share) => `${Math.round(100 * share)}%`;
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Where spans overlap, the first in the list wins. Offsets count code points, not UTF-16 units.
export function highlighted(text, spans, mark) {
  const characters = Array.from(text);
  const owners = new Array(characters.length);
  for (const span of spans.toReversed()) owners.fill(span, span.start, span.end);
  const nodes = [];
  for (let start = 0, end = 1; end <= characters.length; end++) {
    if (end < characters.length && owners[end] === owners[start]) continue;
    const piece = characters.slice(start, end).join("");
    nodes.push(owners[start] ? mark(piece, owners[start]) : piece);
    start = end;
  }
  return nodes;
}
