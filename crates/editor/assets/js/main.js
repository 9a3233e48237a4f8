// Starts the editor.

import { call } from "./api.js";
import { startFrames } from "./canvas/frames.js";
import { startGestures } from "./canvas/gestures.js";
import { startPalette } from "./canvas/palette.js";
import { startScene } from "./canvas/scene.js";
import { startView } from "./canvas/view.js";
import { startCommands } from "./commands.js";
import { attempt } from "./dialogs.js";
import { byId } from "./dom.js";
import { chooseDraft, keepDrafts, ownDraft } from "./draft.js";
import { restore } from "./files.js";
import { keepFocus } from "./focus.js";
import { emptyModel } from "./model.js";
import { load, openPath } from "./opening.js";
import { startFields } from "./panels/fields.js";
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
  const own = ownDraft();
  for (const start of [
    startView, startFrames, startScene, startGestures, startPalette, startCommands, startPolicies,
    startFields, startSettings, startLoad, startScheduler, startResults, startProblems, startText,
  ]) start();
  on(["model", "value", "file"], showFile);
  begin(emptyModel(), null);
  keepDrafts();
  keepFocus();

  const { file, new_file } = state.session;
  const path = own?.file ? own.file.path : file;
  const draft = own?.model ? own : await chooseDraft();
  if (draft) restore(draft);
  else if (new_file && path === new_file.path) begin(emptyModel(), new_file);
  else if (own?.file) await load(own.file.path, own.file.reading);
  else if (path) await openPath(path);
});
