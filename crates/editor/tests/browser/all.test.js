// The editor in headless Chromium, with real pointer and key events. The files are imported here
// so that they share one browser.

import "./drawing.js";
import "./values.js";
import "./saving.js";
import "./drafts.js";
import "./editing.js";
import "./results.js";
import "./keyboard.js";
import "./groups.js";
