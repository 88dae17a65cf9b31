// What the review page says about a document, and about the sentence in hand.

import { riskText } from "./copy.js";
import { all, byId, counted, element, percent } from "./dom.js";
import { drawFindings } from "./findings.js";

const reasonName = (value) => all(".reason").find((button) => button.value === value)?.querySelector("span").textContent;
const joined = (...parts) => parts.filter(Boolean).join(" · ");

export const isWaiting = ({ status, held_by_another: held }) => (status === "unreviewed" || status === "disputed") && !held;
export const hasVerdict = ({ status }) => status === "cleared" || status === "non-compliant";
export const wasLookedAt = ({ earlier, earlier_outdated: outdated }) => earlier && earlier.decided_by !== "bulk" && !outdated;
export const isUnscored = (sentence) => sentence.risk === null && !wasLookedAt(sentence);
export const changeOf = ({ added, reordered, changed_from: before }) => (reordered ? "Reordered" : before ? "Changed" : added ? "New" : "");
export const lookOf = ({ status, flagged, second_look: again }) => (again ? "flagged" : status !== "unreviewed" ? status : flagged ? "flagged" : "unflagged");

// What Enter would save: the verdict that stands, else an earlier version's, else the model's.
export function proposal(sentence) {
  const { status, flagged, findings, objection } = sentence;
  if (sentence.second_look) return null; // Its verdict is older than its findings.
  if (hasVerdict(sentence)) return { compliant: status === "cleared" };
  if (status === "disputed" || objection?.status === "disputed" || (isUnscored(sentence) && !flagged)) return null;
  if (sentence.new_context) return null; // Nobody has read it in this context.
  return { compliant: !flagged, reason: objection?.reason || (flagged && findings[0]?.reason) || "" };
}

function signOffNotes({ sign_offs: signOffs, sign_off_status: status, missing_sign_offs: missing }) {
  const day = (time) => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  const notes = signOffs.map(({ name, outcome, discipline, non_compliant: count, omissions, lapsed_at: lapsed, lapsed_by: by, lapsed_on: subject }) => {
    const faults = [count && counted(count, "non-compliant sentence"), omissions && counted(omissions, "omission")].filter(Boolean);
    const found = outcome === "approved" ? "nothing found non-compliant" : `changes needed, for ${faults.join(" and ")}`;
    const signer = discipline ? `${name}, for ${discipline}` : name;
    if (lapsed) return ["warn", `Lapsed: the sign-off by ${signer} (${found}). ${by ?? "An import"} changed ${subject} on ${day(lapsed)}.`];
    const [style, verb] = { approved: ["good", "Approved"], rejected: ["bad", "Rejected"], partial: ["", "Signed"] }[status];
    return [style, `${verb} by ${signer}: ${found}. Changing a verdict or note makes that lapse for good.`];
  });
  return status === "partial" ? [["warn", `Not approved yet. Sign-offs missing: ${missing.join(", ")}.`], ...notes] : notes;
}

function checklistNote({ check, open_lines: open, omissions }) {
  const absent = check.checklist.filter(({ kind }) => check.missing.includes(kind) && open.includes(kind)).map(({ title }) => title);
  const state = joined(open.length ? `${counted(open.length, "line")} open` : "every line answered", omissions.length && counted(omissions.length, "omission"));
  return [
    omissions.length ? "bad" : absent.length ? "warn" : "",
    element("a", { href: `${byId("report").href}#checklist` }, "Checklist"),
    `: ${state}.`,
    absent.length ? ` Not found in the document: ${absent.join(", ")}.` : "",
    check.risk_share === null ? "" : ` Of the words on risk or benefit, ${percent(check.risk_share)} are on risk.`,
  ];
}

export function drawNotes(sheet, toNextChange) {
  const note = (style, ...content) => element("div", { className: `note ${style}` }, ...content);
  const list = (lines) => element("ul", {}, ...lines.map((line) => element("li", {}, line)));
  const [added, changed, reordered] = ["New", "Changed", "Reordered"].map((kind) => sheet.sentences.filter((sentence) => changeOf(sentence) === kind).length);
  const removed = sheet.removed.length - changed;
  const secondLooks = sheet.sentences.filter((sentence) => sentence.second_look).length;
  const file = sheet.file_name ? element("a", { href: byId("original").href }, "the file itself") : "the file itself";
  const notes = [
    (sheet.retracted || sheet.deleted) && note("bad", sheet.retracted ? "This article has been retracted." : "This record has been deleted from PubMed."),
    sheet.replaced_by && note("warn", "This version has been replaced, and takes no more verdicts. ", element("a", { href: `?document=${sheet.replaced_by}` }, "Open the next one.")),
    sheet.sentences.some((sentence) => sentence.held_by_another) && note("warn", "Someone else is reviewing this document just now."),
    ...signOffNotes(sheet).map((content) => note(...content)),
    sheet.check.state === "pending" && !sheet.replaced_by && note("warn", `This document is being checked against the ${sheet.product ? "labelling" : "rules"}. Until that is done, its flags may change, and a sentence without one may still be at fault.`),
    ...sheet.check.notices.map((notice) => note("warn", notice)),
    secondLooks && note("warn", `Cleared without the present labelling, and found at fault by it: ${counted(secondLooks, "sentence")}. Each is flagged until it gets a verdict again.`),
    sheet.product && note(...checklistNote(sheet)),
    sheet.audit && note("", "This is an audit document. It comes without flags, and each sentence needs its own verdict, so that your answers can measure the model."),
    sheet.one_by_one && !sheet.audit && note("", "This document goes to several curators, so each sentence needs its own verdict."),
    sheet.previous && note(
      sheet.removed.length || reordered ? "warn" : "",
      `Since version ${sheet.version - 1}: ${counted(added, "sentence")} added, ${removed} removed, ${changed} changed${reordered ? `, ${reordered} reordered` : ""}. `,
      changed ? "A changed one has the same words, with another heading, lead-in, row, column or footnote. " : "",
      reordered ? "A reordered one now comes after another sentence. " : "",
      removed ? "A removed statement can change what the rest means. " : "",
      "Images, formatting and the addresses of links are not compared. ",
      sheet.sentences.some(changeOf) || removed ? element("button", { className: "plain", onclick: toNextChange }, element("kbd", {}, "N"), " Next change") : "",
    ),
    sheet.unread.length && note("warn", "Not read, so check these in ", file, ":", list(sheet.unread)),
  ];
  byId("notes").replaceChildren(...notes.filter(Boolean));
}

export function drawPanel(sheet, index) {
  const sentence = sheet.sentences[index];
  const { status, earlier, objection, risk, flagged } = sentence;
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
    unreviewed: flagged ? (sentence.new_context ? (earlier ? "Reordered" : "Changed") : "Flagged") : isUnscored(sentence) ? "Not reviewed" : "No flag, not reviewed",
  }[status];
  byId("basis").textContent = joined(
    sentence.reviewer ? `By ${sentence.reviewer}${sentence.decided_by === "bulk" ? ", in bulk" : ""}` : sentence.decided_by && `Its label is ${sentence.decided_by}`,
    risk !== null ? riskText(risk, flagged, sheet.calibrated) : !sheet.audit && status === "unreviewed" && "Not checked by the model yet",
    sentence.second_look && "Cleared without the present labelling",
    sentence.awaiting && "Awaiting another curator",
  );
  const named = (context, wanted) => context.filter(({ role }) => role === wanted).map(({ text }) => text).join(" › ");
  const [now, before] = [sentence.context, sentence.changed_from ?? sentence.context];
  const context = ["row", "column", "lead-in", "heading", "footnote", "after"].map((role) => {
    const [text, old] = [named(now, role), named(before, role)];
    return (text || old) && [role, text === old ? text : `${text || "none"} (was: ${old || "none"})`];
  });
  const said = ({ status, decided_by: how, reviewer, reason, note }) => joined(status + (how === "bulk" ? " in bulk" : ""), reviewer && `by ${reviewer}`, reasonName(reason), note && `“${note}”`);
  const facts = [
    ...context,
    (objection ?? earlier) && [earlier ? `earlier verdict${sentence.earlier_outdated ? ", without this labelling" : ""}` : "earlier, in another context", said(objection ?? earlier)],
    sentence.note && [`note by ${sentence.reviewer ?? "an import"}`, sentence.note],
    ...sentence.other_verdicts.map((text) => ["also", text]),
  ];
  const text = Array.from(sentence.field === "title" ? sheet.title : sheet.text).slice(sentence.start, sentence.end).join("");
  byId("findings").replaceChildren(...drawFindings(sentence, text, reasonName));
  byId("facts").replaceChildren(...facts.filter(Boolean).map(([name, text]) => element("div", {}, element("dt", {}, name), element("dd", {}, text))));
  const proposed = proposal(sentence);
  for (const button of all(".reason")) button.ariaPressed = button.value === (proposed?.reason ?? sentence.reason);
  byId("confirm").disabled = !proposed;
  byId("confirm").firstChild.textContent = !proposed ? "Choose a verdict" : `${wasLookedAt(sentence) && status === "unreviewed" ? "Reconfirm" : "Confirm"} as ${proposed.compliant ? "compliant" : "non-compliant"}`;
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
