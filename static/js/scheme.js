// What the page knows of the collection's labels: all of a small scheme, and of a large one only those that it has met.

import { call } from "./api.js";
import { api } from "./desk.js";
import { byId } from "./dom.js";

const MOST_RELATIVES = 200;

export let scheme = null; // The reply of `choices/`.
let known = new Map(); // By present name, and by any earlier name that was asked for.

function adopt(fresh) {
  scheme = fresh;
  known = new Map(fresh.labels.map((label) => [label.name, label]));
}
adopt(JSON.parse(byId("scheme").textContent));

// Takes the labels afresh if a manager may have changed them. If that fails, the next article tries again.
export async function renewScheme(servedVersion) {
  if (servedVersion !== scheme.version) await call(`${api}choices/`).then(adopt, () => {});
}

// Makes sure that `labelNamed` knows these names.
export async function lookUp(names) {
  const [unknown, into] = [[...new Set(names)].filter((name) => !known.has(name)), known];
  if (!unknown.length) return;
  const { labels } = await call(`${api}choices/`, { names: unknown });
  for (const [name, label] of Object.entries(labels)) into.set(name, label).set(label.name, label);
}

const forgotten = (name) => ({ name, identifier: "", description: "", key: "", group: "", retired: true, path: [], parents: [] });
export const labelNamed = (name) => known.get(name) ?? forgotten(name);

async function search(query) {
  const reply = await call(`${api}labels/search/?${new URLSearchParams(query)}`);
  for (const label of reply.results) if (!known.has(label.name)) known.set(label.name, { ...label, synonym: "" });
  return reply;
}

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

// Names that begin with the typed words come first, then names that hold them, then other names, then guidelines.
export function filtered(labels, text) {
  const typed = plain(text).trim();
  const holds = (words) => typed.split(/\s+/).every((word) => plain(words).includes(word));
  const otherNames = ({ identifier, synonyms = [] }) => [identifier, ...synonyms];
  const tests = [
    ({ name }) => plain(name) === typed,
    (label) => otherNames(label).some((other) => plain(other) === typed),
    ({ name }) => plain(name).startsWith(typed),
    ({ name }) => holds(name),
    (label) => otherNames(label).some(holds),
    ({ description }) => holds(description),
  ];
  const results = [...new Set(tests.flatMap((test) => labels.filter(test)))];
  return { results: results.map((label) => ({ ...label, synonym: holds(label.name) ? "" : label.synonyms?.find(holds) })), count: results.length };
}

// Each resolves to the first `results`, and the `count` of all.
export const matching = (q) => search({ q });
export const relatives = (label, direction) => search({ [direction]: label.name, limit: MOST_RELATIVES });
export const hasRelatives = (label, direction) => Boolean(direction === "broader" ? label.parents.length : label.narrower);
