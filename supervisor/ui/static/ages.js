// Keeps "3 min ago" true while nothing happens. `rendering.py` writes the same words.
const SECONDS_IN = { d: 86400, h: 3600, min: 60 };
const EVERY_MS = 10_000;

export function keepAgesFresh() {
  setInterval(() => {
    for (const element of document.querySelectorAll("time[data-age]")) {
      const words = inWords((Date.now() - Date.parse(element.dateTime)) / 1000);
      if (element.textContent !== words) element.textContent = words;
    }
  }, EVERY_MS);
}

function inWords(seconds) {
  for (const [unit, unitSeconds] of Object.entries(SECONDS_IN)) {
    if (seconds >= unitSeconds) return `${Math.floor(seconds / unitSeconds)} ${unit} ago`;
  }
  return "just now";
}
