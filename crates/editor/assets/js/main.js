// Starts the editor.

import { call } from "./api.js";
import { startGestures } from "./canvas/gestures.js";
import { startPalette } from "./canvas/palette.js";
import { startScene } from "./canvas/scene.js";
import { startView } from "./canvas/view.js";
import { startCommands } from "./commands.js";
import { attempt, toast } from "./dialogs.js";
import { byId } from "./dom.js";
import { keepDrafts, storedDraft } from "./draft.js";
import { openPath } from "./files.js";
import { emptyModel } from "./model.js";
import { startLoad } from "./panels/load.js";
import { startPolicies } from "./panels/policies.js";
import { startProblems } from "./panels/problems.js";
import { startResults } from "./panels/results.js";
import { startScheduler } from "./panels/scheduler.js";
import { startSettings } from "./panels/settings.js";
import { startText } from "./panels/text.js";
import { begin, isUnsaved, on, state } from "./store.js";
import { startTabs } from "./tabs.js";

/** @returns {void} */
function showFile() {
  const name = state.file?.path ?? "Untitled";
  byId("file").textContent = isUnsaved() ? `${name} (unsaved)` : name;
  document.title = `${isUnsaved() ? "• " : ""}${name} – Gridloom`;
}

await attempt(async () => {
  startTabs();
  state.session = await call("session");
  const draft = storedDraft();
  for (const start of [
    startView, startScene, startGestures, startPalette, startCommands, startPolicies,
    startSettings, startLoad, startScheduler, startResults, startProblems, startText,
  ]) start();
  on(["model", "typing", "file"], showFile);
  begin(emptyModel(), null);
  keepDrafts();

  const { file, new_file } = state.session;
  const path = draft?.file ? draft.file.path : file;
  if (draft?.model) {
    begin(draft.model, draft.file, true);
    toast("Your unsaved work is back.");
  } else if (new_file && path === new_file.path) {
    begin(emptyModel(), new_file);
  } else if (path) {
    await openPath(path);
  }
});
