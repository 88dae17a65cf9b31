// Files that are chosen, or dropped anywhere on the page, go straight on to their preview.

import { byId } from "./dom.js";

const form = byId("drop");

if (form) {
  const send = () => {
    if (!byId("files").files.length) return;
    byId("sending").textContent = "Uploading…";
    form.submit();
  };
  const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
  byId("files").addEventListener("change", send);
  document.addEventListener("dragover", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    form.classList.add("over");
  });
  document.addEventListener("dragleave", (event) => event.relatedTarget || form.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    form.classList.remove("over");
    byId("files").files = event.dataTransfer.files;
    send();
  });
  // After Back, choosing the same file again must count as a change.
  addEventListener("pageshow", () => {
    form.reset();
    byId("sending").textContent = "";
  });
}
