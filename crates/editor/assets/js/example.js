// A small grid to start from.

import { addIcon, addLink } from "./edits.js";
import { emptyModel } from "./model.js";

/** @import { Model } from "./types.js" */

/**
 * A master with three unequal hosts nearby, and a cluster across the internet.
 * @returns {Model}
 */
export function exampleModel() {
  const model = emptyModel();
  const master = addIcon(model, "master", { x: 320, y: 120 });
  [500, 1000, 4000].forEach((power, index) => {
    const host = Object.assign(addIcon(model, "host", { x: 200 + 120 * index, y: 320 }), { power });
    addLink(model, master.name, host.name);
  });
  const internet = addIcon(model, "internet", { x: 600, y: 120 });
  addLink(model, master.name, internet.name);
  addLink(model, internet.name, addIcon(model, "cluster", { x: 600, y: 320 }).name);
  model.load = {
    random: { count: 200, work: "uniform(2000, 8000)", data: "constant(10)", arrivals: { burst: { mean: 0 } } },
  };
  return model;
}
