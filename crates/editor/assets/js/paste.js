// Puts copied or cut items into a model, with everything that referred to them.

import { targetParts } from "./edits.js";
import { freshId, iconsOf, itemsOf, splitName } from "./model.js";

/** @import { Item, Model, Point } from "./types.js" */

/**
 * @param {string} name
 * @param {Set<string>} taken
 * @returns {string} The name with the next number that is free: `node08.lab` after `node07.lab`.
 */
function nameAfter(name, taken) {
  const { stem, number, domain } = splitName(name);
  for (let next = BigInt(number || 1) + 1n; ; next++) {
    const candidate = stem + String(next).padStart(number.length, "0") + domain;
    if (!taken.has(candidate)) return candidate;
  }
}

/**
 * The links without ends that serve these workers alone, as each host of a SimGrid cluster has one.
 * @param {Model} model
 * @param {Set<string>} workers
 * @returns {Set<string>}
 */
function privateLinks({ routes }, workers) {
  const hopsOf = (/** @type {boolean} */ own) =>
    routes.filter(({ from, to }) => own === (workers.has(from) || workers.has(to))).flatMap(({ hops }) => hops.map((hop) => hop.name));
  const shared = new Set(hopsOf(false));
  return new Set(hopsOf(true).filter((name) => !shared.has(name)));
}

/**
 * An item that is no longer in the model, as after a cut, comes back as it was: with its name, its
 * links, routes, outages and tasks, and its place in every list. Any other gets a copy with a new
 * name and the same links, routes, outages, master and slaves. Tasks are not doubled.
 * @param {Model} model
 * @param {Model} source The model as it was when the items were copied or cut.
 * @param {Set<number>} ids
 * @param {Point} offset
 * @returns {number[]} The ids of the pasted items.
 */
export function paste(model, source, ids, offset) {
  const present = new Map(itemsOf(model).map(({ id, name }) => [id, name]));
  const inModel = new Set(present.values());
  const inSource = new Set(itemsOf(source).map(({ name }) => name));
  const taken = new Set([...inModel, ...inSource]);
  /** What each of the source's names is called in the model. @type {Map<string, string>} */
  const names = new Map();
  for (const { id, name } of itemsOf(source)) if (present.has(id) || inModel.has(name)) names.set(name, present.get(id) ?? name);
  const renamed = (/** @type {string} */ name) => names.get(name) ?? name;
  // A reference that was already dangling stays so.
  const exists = (/** @type {string} */ name) => names.has(name) || !inSource.has(name);

  /** The new items, by their names in the source. @type {Map<string, Item>} */
  const pasted = new Map();
  /** Those of them that are copies. @type {Set<string>} */
  const copies = new Set();
  /**
   * @template {Item} Kind
   * @param {Kind[]} list
   * @param {Kind[]} originals
   * @param {(item: Kind) => boolean} wanted
   * @returns {Kind[]}
   */
  const addItems = (list, originals, wanted) => originals.flatMap((item, index) => {
    if (!wanted(item)) return [];
    const isCopy = present.has(item.id);
    const name = isCopy || inModel.has(item.name) ? nameAfter(item.name, taken) : item.name;
    const added = { ...structuredClone(item), id: isCopy ? freshId() : item.id, name };
    list.splice(isCopy ? list.length : index, 0, added);
    taken.add(name);
    names.set(item.name, name);
    pasted.set(item.name, added);
    if (isCopy) copies.add(item.name);
    return [added];
  });
  /**
   * Adds the entries that refer to a pasted item, if all that they refer to is there.
   * @template Entry
   * @param {Entry[]} list
   * @param {Entry[]} originals
   * @param {(entry: Entry) => string[]} references
   * @param {(entry: Entry) => Entry | false} adapted
   */
  const addEntries = (list, originals, references, adapted) => originals.forEach((entry, index) => {
    const used = references(entry);
    const added = used.some((name) => pasted.has(name)) && used.every(exists) && adapted(structuredClone(entry));
    if (added !== false) list.splice(used.some((name) => copies.has(name)) ? list.length : index, 0, added);
  });

  const chosen = (/** @type {Item} */ item) => ids.has(item.id);
  const hosts = addItems(model.hosts, source.hosts, chosen);
  const icons = [...hosts, ...addItems(model.clusters, source.clusters, chosen), ...addItems(model.internets, source.internets, chosen)];
  if (offset.x !== 0 || offset.y !== 0) {
    for (const icon of icons) icon.position = { x: icon.position.x + offset.x, y: icon.position.y + offset.y };
  }
  const workers = iconsOf(source).filter((icon) => copies.has(icon.name) && !("master" in icon && icon.master));
  const own = privateLinks(source, new Set(workers.map(({ name }) => name)));
  const links = addItems(model.links, source.links, (link) => {
    const wasCut = chosen(link) && !present.has(link.id);
    if (!link.ends) return wasCut || own.has(link.name);
    const ends = [link.ends.from, link.ends.to];
    return ends.every(exists) && (wasCut || ends.some((end) => pasted.has(end)));
  });
  for (const link of links) link.ends &&= { from: renamed(link.ends.from), to: renamed(link.ends.to) };

  for (const { master } of hosts) if (master) master.slaves = master.slaves.filter(exists).map(renamed);
  for (const { name, master } of source.hosts) {
    const slaves = master && !pasted.has(name) && model.hosts.find((host) => host.name === names.get(name))?.master?.slaves;
    if (slaves) addEntries(slaves, master.slaves, (slave) => [slave], renamed);
  }
  const joined = new Set(model.routes.map(({ from, to }) => JSON.stringify([from, to])));
  addEntries(model.routes, source.routes, ({ from, to, hops }) => [from, to, ...hops.map((hop) => hop.name)], (route) => {
    const [from, to] = [renamed(route.from), renamed(route.to)];
    return !joined.has(JSON.stringify([from, to])) && { ...route, from, to, hops: route.hops.map((hop) => ({ ...hop, name: renamed(hop.name) })) };
  });
  addEntries(model.outages, source.outages, ({ target }) => [targetParts(source, target)[0]], (outage) => {
    const [icon, node] = targetParts(source, outage.target);
    return { ...outage, target: renamed(icon) + node };
  });
  addEntries(model.load?.machine ?? [], source.load?.machine ?? [], ({ master }) => [master],
    (load) => !copies.has(load.master) && { ...load, master: renamed(load.master) });
  if (typeof model.receivers === "object" && typeof source.receivers === "object") {
    addEntries(model.receivers.named, source.receivers.named, (name) => [name], (name) => !copies.has(name) && renamed(name));
  }
  return (icons.length > 0 ? icons : links).map(({ id }) => id);
}
