// Keeps the page up to date: when the stream says that its subject has changed, it is fetched again.
import { morph, morphChildren } from "./morph.js";
import { subscribe } from "./updates.js";

const MIN_REST_MS = 200;
const REST_PER_WORK = 2; // A page that is slow to make is fetched less often, so the board never takes a whole core.
const COUNT_IN_TITLE = /^\(\d+\) /;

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
  const count = document.title.match(COUNT_IN_TITLE)?.[0] ?? "";
  document.title = count + page.title.replace(COUNT_IN_TITLE, "");
}

export function parse(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

function takeUpdate(update) {
  showConnection(!update.gone);
  if (update.gone) {
    showCount(0);
    return;
  }
  showCount(update.needingUser);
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

function showConnection(isConnected) {
  document.body.classList.toggle("disconnected", !isConnected);
  document.getElementById("gone").hidden = isConnected;
  document.getElementById("connection").textContent = isConnected ? "Live" : "Stopped";
}

function showCount(count) {
  const badge = document.getElementById("needing-user");
  badge.textContent = count;
  badge.hidden = count === 0;
  document.title = (count ? `(${count}) ` : "") + document.title.replace(COUNT_IN_TITLE, "");

  const link = document.querySelector("link[rel=icon]");
  const icon = count ? "/static/icon-attention.svg" : "/static/icon.svg";
  if (link.getAttribute("href") !== icon) link.href = icon;
}
