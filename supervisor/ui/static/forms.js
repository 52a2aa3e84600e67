// Sends the forms that have `data-in-place` without leaving the page, so that the reader keeps their place.
import { parse, refresh } from "./live.js";

const TYPING_PAUSE_MS = 120;
const FAILURE_SHOWN_MS = 8000;

const failure = document.getElementById("failure");
let typingTimer;
let failureTimer;

export function sendFormsInPlace() {
  addEventListener("submit", (event) => {
    if (!event.target.matches("[data-in-place]")) return;
    event.preventDefault();
    send(event.target, event.submitter);
  });
  // A form that only reads is sent as it is filled in.
  addEventListener("input", ({ target }) => {
    if (!target.form?.matches("[data-in-place]:not([method=post])")) return;
    clearTimeout(typingTimer);
    typingTimer = setTimeout(send, TYPING_PAUSE_MS, target.form);
  });
}

async function send(form, submitter) {
  const fields = new URLSearchParams(new FormData(form, submitter));
  failure.hidden = true;
  try {
    if (form.matches("[method=post]")) await post(form, fields);
    else putInAddress(fields);
    await refresh();
  } catch {
    showFailure("The board does not answer.");
  }
}

async function post(form, fields) {
  if (form.inert) return;
  form.closest("details")?.querySelector("summary").focus(); // An inert form cannot keep the focus.
  form.inert = true; // Against a double click.
  try {
    const response = await fetch(form.getAttribute("action"), { method: "POST", body: fields, redirect: "manual" });
    if (response.status >= 400) showFailure(parse(await response.text()).querySelector("main p") ?? response.statusText);
  } finally {
    form.inert = false;
  }
}

function putInAddress(fields) {
  const filled = new URLSearchParams([...fields].filter(([, value]) => value));
  history.replaceState(null, "", filled.size ? `?${filled}` : location.pathname);
}

function showFailure(message) {
  failure.replaceChildren(message);
  failure.hidden = false;
  clearTimeout(failureTimer);
  failureTimer = setTimeout(() => (failure.hidden = true), FAILURE_SHOWN_MS);
}
