// What the review page says about a document, and about the sentence in hand.

import { all, byId, counted, element, percent } from "./dom.js";

const reasonName = (value) => all(".reason").find((button) => button.value === value)?.querySelector("span").textContent;
const joined = (...parts) => parts.filter(Boolean).join(" · ");

export const isWaiting = ({ status, held_by_another: held }) => (status === "unreviewed" || status === "disputed") && !held;
export const isUnscored = ({ risk, earlier }) => risk === null && (!earlier || earlier.decided_by === "bulk");
export const lookOf = ({ status, flagged }) => (status !== "unreviewed" ? status : flagged ? "flagged" : "unflagged");

// What Enter would save: the verdict that stands, else an earlier version's, else the model's.
export function proposal(sentence) {
  const { status, reason, earlier, flagged } = sentence;
  if (status === "cleared" || status === "non-compliant") return { compliant: status === "cleared", reason };
  if (status === "disputed" || earlier?.status === "disputed" || (isUnscored(sentence) && !flagged)) return null;
  return { compliant: !flagged, reason: earlier?.reason ?? "" };
}

export function drawNotes(sheet, newest) {
  const note = (style, ...content) => element("div", { className: `note ${style}` }, ...content);
  const list = (lines) => element("ul", {}, ...lines.map((line) => element("li", {}, line)));
  const added = sheet.sentences.filter(({ added }) => added).length;
  const notes = [
    (sheet.retracted || sheet.deleted) && note("bad", sheet.retracted ? "This article has been retracted." : "This record has been deleted from PubMed."),
    sheet.replaced_by && note("warn", "This version has been replaced, and takes no more verdicts. ", element("a", { href: newest }, "Open the next one.")),
    sheet.sentences.some((sentence) => sentence.held_by_another) && note("warn", "Someone else is reviewing this document just now."),
    sheet.sign_off && note("good", `Signed off by ${sheet.sign_off.name}. Changing a verdict makes that lapse.`),
    sheet.audit && note("", "Audit document. It comes unshaded, and each sentence needs its own verdict, so that your answers can measure the model."),
    sheet.one_by_one && !sheet.audit && note("", "This document goes to several curators, so each sentence needs its own verdict."),
    sheet.previous && note(
      sheet.removed.length ? "warn" : "",
      `Since version ${sheet.version - 1}: ${counted(added, "sentence")} added, ${sheet.removed.length} removed. `,
      sheet.removed.length ? "A removed statement can change what the rest means." : "",
    ),
    sheet.unread.length && note("warn", "Not read, so check these in the file itself:", list(sheet.unread)),
  ];
  byId("notes").replaceChildren(...notes.filter(Boolean));
}

export function drawPanel(sheet, index) {
  const sentence = sheet.sentences[index];
  const { status, earlier, risk, flagged } = sentence;
  const waiting = sheet.sentences.filter(isWaiting);
  const flags = waiting.filter((other) => other.flagged).length;
  byId("tally").textContent = joined(
    `Sentence ${index + 1} of ${sheet.sentences.length}`,
    waiting.length ? `${waiting.length} to review` : "none to review",
    flags && counted(flags, "flag"),
  );
  byId("verdict").textContent = {
    cleared: "Cleared",
    "non-compliant": "Non-compliant",
    disputed: "For a reviewer",
    unreviewed: flagged ? "Flagged" : isUnscored(sentence) ? "Not reviewed" : "No flag, not reviewed",
  }[status];
  byId("basis").textContent = joined(
    sentence.reviewer ? `By ${sentence.reviewer}${sentence.decided_by === "bulk" ? ", in bulk" : ""}` : sentence.decided_by && `Its label is ${sentence.decided_by}`,
    risk !== null ? `Risk ${percent(risk)}` : !sheet.audit && status === "unreviewed" && "Not scored yet",
    earlier && `Earlier version: ${earlier.status}${earlier.decided_by === "bulk" ? " in bulk" : ""}`,
    sentence.awaiting && "Awaiting another curator",
    ...sentence.dissent,
  );
  const proposed = proposal(sentence);
  for (const button of all(".reason")) button.ariaPressed = button.value === proposed?.reason;
  byId("confirm").disabled = !proposed;
  byId("confirm").firstChild.textContent = !proposed ? "Choose a verdict" : `${earlier && earlier.decided_by !== "bulk" && status === "unreviewed" ? "Reconfirm" : "Confirm"} as ${proposed.compliant ? "compliant" : "non-compliant"}`;
  byId("clear").disabled = sheet.one_by_one || !waiting.length;
  byId("next").firstChild.textContent = waiting.length ? "Skip document" : "Next document";
  byId("similar").replaceChildren();
}

export function drawSimilar(similar) {
  const rows = similar.map(({ text, labels: [label], reason, decided_by: how }) =>
    element("p", {}, element("span", { className: `chip ${label === "compliant" ? "done" : "failed"}` }, joined(label, reasonName(reason), how === "imported" && how)), " ", text),
  );
  byId("similar").replaceChildren(...(rows.length ? [element("h3", {}, "Similar sentences, already decided"), ...rows] : []));
}
