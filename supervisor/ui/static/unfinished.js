// Fetches a page again while the board is still working on it, which no event in the log would tell of.
import { refresh } from "./live.js";

const REST_MS = 150;

export async function finishPage() {
  const isWanted = document.getElementById("unfinished") && !document.body.classList.contains("disconnected");
  if (isWanted) await refresh().catch(() => {});
  setTimeout(finishPage, isWanted ? REST_MS : 5 * REST_MS);
}
