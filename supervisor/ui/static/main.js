// What the browser adds to pages that also work without it.
import { keepAgesFresh } from "./ages.js";
import "./copying.js";
import { sendFormsInPlace } from "./forms.js";
import { listenToKeys } from "./keys.js";
import { keepPageLive } from "./live.js";
import { makeRowsClickable } from "./rows.js";
import "./sorting.js";
import { finishPage } from "./unfinished.js";

keepAgesFresh();
sendFormsInPlace();
listenToKeys();
makeRowsClickable();
keepPageLive();
finishPage();
