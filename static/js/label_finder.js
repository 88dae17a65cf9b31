// The box that finds one of many labels. Boxes may come and go, as in a preview, so the document listens for all.

import { call } from "./api.js";
import { element } from "./dom.js";

const SHOWN = 12;
const SEPARATOR = ";";

let open = null; // The box whose matches are shown, with its `panel`, `labels` and `active` place.
let latest = null; // The search that is under way. An earlier one's reply is dropped.

const boxOf = ({ target }) => target.closest?.("input[data-label-search]");
const parts = (box) => ("several" in box.dataset ? box.value.split(SEPARATOR) : [box.value]).map((part) => part.trim());

function close() {
  latest = null;
  if (!open) return;
  open.panel.remove();
  open.box.ariaExpanded = "false";
  for (const name of ["aria-activedescendant", "aria-controls"]) open.box.removeAttribute(name);
  open = null;
}

function activate(place) {
  const options = [...open.panel.querySelectorAll("li")];
  if (!options.length) return;
  open.active = (place + options.length) % options.length;
  options.forEach((option, at) => (option.ariaSelected = String(at === open.active)));
  open.box.setAttribute("aria-activedescendant", options[open.active].id);
  options[open.active].scrollIntoView({ block: "nearest" });
}

function choose(box, label) {
  box.value = "several" in box.dataset ? [...parts(box).slice(0, -1), label.name, ""].join(`${SEPARATOR} `) : label.name;
  close();
  box.dispatchEvent(new Event("change", { bubbles: true }));
}

function option(box, label, place) {
  const about = [label.synonym && `“${label.synonym}”`, label.identifier, label.path.join(" › "), label.retired && "Retired"];
  const properties = { id: `label-match-${place}`, role: "option", onclick: () => choose(box, label) };
  return element("li", properties, label.name, element("small", {}, about.filter(Boolean).join(" · ")));
}

function show(box, labels, note) {
  close();
  const list = element("ul", { id: "label-matches", role: "listbox", ariaLabel: "Labels", tabIndex: -1 }, ...labels.map((label, place) => option(box, label, place)));
  const panel = element("div", { className: "matches" }, list, element("p", { className: "muted", role: "status" }, note));
  panel.onmousedown = (event) => event.preventDefault(); // The box keeps the focus.
  box.after(panel);
  panel.classList.toggle("leftwards", panel.getBoundingClientRect().right > document.documentElement.clientWidth);
  box.ariaExpanded = "true";
  box.setAttribute("aria-controls", list.id);
  open = { box, panel, labels };
  activate(0);
}

function search(box) {
  const address = new URL(box.dataset.labelSearch, location.href);
  address.searchParams.set("q", parts(box).at(-1));
  address.searchParams.set("limit", SHOWN);
  const mine = (latest = call(address).then(
    ({ count, results }) => {
      const more = count > results.length ? `${(count - results.length).toLocaleString("en")} more. Keep typing.` : "";
      if (latest === mine) show(box, results, count ? more : "No label matches.");
    },
    (error) => latest === mine && show(box, [], error.message),
  ));
}

document.addEventListener("input", (event) => {
  const box = boxOf(event);
  if (box) parts(box).at(-1) ? search(box) : close();
});

document.addEventListener("focusout", (event) => boxOf(event) && close());

document.addEventListener("keydown", async (event) => {
  const box = boxOf(event);
  if (!box || event.isComposing) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    open ? activate(open.active + step) : search(box);
  } else if (event.key === "Escape") {
    close();
  } else if (event.key === "Enter" && (open || latest)) {
    event.preventDefault(); // It chooses a label, and only the next press sends the form.
    while (latest) await latest;
    if (open?.box === box && open.labels.length) choose(box, open.labels[open.active]);
  }
});
