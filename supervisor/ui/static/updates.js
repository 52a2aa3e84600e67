// The board's stream of updates, shared by all its tabs.
//
// A browser opens at most six connections to one server, so with a stream each, the seventh tab would never load. The
// tab that holds a lock reads the stream, and passes on what it hears. When it closes, the next one gets the lock.
const NAME = "supervisor-updates";
const RETRY_MS = 1000;
const LONGEST_SILENCE_MS = 10_000; // After Ctrl-Z the stream stays open, and only its heartbeat stops.

// Calls `listener` with each update of `stream.py`, or with `{ gone: true }` while the board does not answer.
export function subscribe(listener) {
  const tabs = new BroadcastChannel(NAME);
  let latest = null; // Only in the tab that reads the stream.

  tabs.onmessage = ({ data }) => {
    if (data !== "hello") listener(data);
    else if (latest) tabs.postMessage({ ...latest, changed: null });
  };
  tabs.postMessage("hello");

  const publish = (update) => {
    latest = update;
    tabs.postMessage(update);
    listener(update);
  };
  navigator.locks.request(NAME, () => new Promise(() => read(publish)));
}

function read(publish) {
  const source = new EventSource("/events");
  let silence = setTimeout(beginAgain, LONGEST_SILENCE_MS);

  function heardFrom() {
    clearTimeout(silence);
    silence = setTimeout(beginAgain, LONGEST_SILENCE_MS);
  }

  // By itself it would give up at a refusal, which a new run of the board gives until its link has been opened.
  function beginAgain() {
    clearTimeout(silence);
    source.close();
    if (!isLeaving) publish({ gone: true });
    setTimeout(read, RETRY_MS, publish);
  }

  source.addEventListener("error", beginAgain);
  source.addEventListener("heartbeat", heardFrom);
  source.addEventListener("message", ({ data }) => {
    heardFrom();
    publish(JSON.parse(data));
  });
}

// Some browsers cut the stream as soon as a link is followed, which says nothing about the board.
let isLeaving = false;
addEventListener("beforeunload", () => {
  isLeaving = true;
  setTimeout(() => (isLeaving = false), RETRY_MS);
});
