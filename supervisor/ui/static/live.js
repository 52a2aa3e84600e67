// Keeps the page up to date: when the stream says that its subject has changed, it is fetched again.
import { morph, morphChildren } from "./morph.js";
import { subscribe } from "./updates.js";

const MIN_REST_MS = 200;
const REST_PER_WORK = 2; // A page that is slow to make is fetched less often, so the board never takes a whole core.
const MARK_IN_TITLE = /^(\((\d+|!)\) )?/; // How many sessions need the user, or that we cannot know.

const main = document.getElementById("main");
let isStale = false;
let isRefreshing = false;
let lastRequest = 0;

export function keepPageLive() {
  subscribe(takeUpdate);
  document.addEventListener("visibilitychange", refreshWhileStale);
}

// Fetches the page's address again, and shows the answer unless a later request has overtaken it.
export async function refresh() {
  const request = ++lastRequest;
  const response = await fetch(location.href);
  const page = parse(await response.text());
  const content = page.getElementById("main");
  if (request !== lastRequest || !content) return;
  if (!response.ok && "live" in main.dataset) content.dataset.live = main.dataset.live; // It may yet recover.
  morph(main, content);
  document.title = page.title.replace(MARK_IN_TITLE, document.title.match(MARK_IN_TITLE)[0]);
}

export function parse(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

function takeUpdate(update) {
  showConnection(update);
  showCount(update);
  if (update.gone) return;
  morphChildren(document.getElementById("notices"), parse(update.notices).body);
  if (concernsThisPage(update)) {
    isStale = true;
    refreshWhileStale();
  }
}

function concernsThisPage({ revision, changed }) {
  const subject = main.dataset.live;
  if (subject === undefined || String(revision) === main.dataset.revision) return false;
  return subject === "" || changed === null || changed.includes(subject);
}

// A hidden tab only keeps its title up to date, and catches up when it is looked at.
async function refreshWhileStale() {
  if (isRefreshing) return;
  isRefreshing = true;
  while (isStale && !document.hidden) {
    isStale = false;
    const began = performance.now();
    await refresh().catch(() => (isStale = !document.body.classList.contains("disconnected")));
    const rest = Math.max(MIN_REST_MS, REST_PER_WORK * (performance.now() - began));
    await new Promise((resolve) => setTimeout(resolve, rest));
  }
  isRefreshing = false;
}

function showConnection({ gone = false, isCurrent }) {
  document.body.classList.toggle("disconnected", gone);
  document.getElementById("gone").hidden = !gone;

  let state = "Live";
  if (gone) state = "Stopped";
  else if (!isCurrent) state = "Not live";
  const connection = document.getElementById("connection");
  connection.dataset.state = connection.textContent = state;
}

// A tab in the background shows only its title and icon, and those must not look calm while the board is blind.
function showCount({ needingUser = 0, isCurrent }) {
  const badge = document.getElementById("needing-user");
  badge.textContent = needingUser;
  badge.hidden = needingUser === 0;

  let mark = "";
  if (!isCurrent) mark = "(!) ";
  else if (needingUser) mark = `(${needingUser}) `;
  document.title = document.title.replace(MARK_IN_TITLE, mark);

  const link = document.querySelector("link[rel=icon]");
  const icon = mark ? "/static/icon-attention.svg" : "/static/icon.svg";
  if (link.getAttribute("href") !== icon) link.href = icon;
}
