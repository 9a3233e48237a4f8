// The model as iconic and queueing text, kept up to date while it is in view.

import { call, messageOf, whenSettled } from "../api.js";
import { byId, fill, html, paragraph } from "../dom.js";
import { hasPositions } from "../model.js";
import { on, state } from "../store.js";

/** @returns {void} */
export function startText() {
  on(["model", "value", "tab"], whenSettled(120, async (isCurrent) => {
    const format = ["iconic", "queueing"].find((id) => !byId(id).hidden);
    if (!format) return;
    const content = await call("print", { model: state.model, format, has_positions: hasPositions(state.model) }).then(
      (/** @type {{text: string, losses: string[]}} */ { text, losses }) =>
        [html("pre", {}, text), ...losses.map((loss) => paragraph(loss, "muted warning"))],
      (error) => [paragraph(messageOf(error), "error")],
    );
    if (isCurrent()) fill(byId(format), ...content);
  }));
}
