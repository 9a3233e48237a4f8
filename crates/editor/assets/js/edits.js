// Changes to a model that keep its references by name in step.

import { itemsOf, joinedTo, namer, newIcon, newLink } from "./model.js";

/** @import { Host, Icon, Item, Kind, Link, Model, Point } from "./types.js" */

/**
 * @param {Model} model
 * @param {Item} item
 * @returns {void}
 */
function insert(model, item) {
  if ("ends" in item) model.links.push(item);
  else if ("master" in item) model.hosts.push(item);
  else if ("nodes" in item) model.clusters.push(item);
  else model.internets.push(item);
}

/**
 * @param {Model} model
 * @param {Kind} kind
 * @param {Point} position
 * @returns {Icon}
 */
export function addIcon(model, kind, position) {
  const icon = newIcon(kind, namer(model)(kind), position);
  insert(model, icon);
  return icon;
}

/**
 * Gives a master those of `names` that are workers or clusters, and nobody's slave yet.
 * @param {Model} model
 * @param {Host} host
 * @param {Set<string>} names
 * @returns {string[]} Its new slaves.
 */
export function adopt(model, host, names) {
  const claimed = new Set(model.hosts.flatMap((other) => other.master?.slaves ?? []));
  const free = [...model.hosts.filter((other) => !other.master), ...model.clusters]
    .map((icon) => icon.name)
    .filter((name) => names.has(name) && !claimed.has(name));
  host.master?.slaves.push(...free);
  return free;
}

/**
 * Links two icons both ways. A master adopts what the link brings within its reach.
 * @param {Model} model
 * @param {string} from
 * @param {string} to
 * @returns {{link: Link, adoptions: {master: string, slaves: string[]}[]}}
 */
export function addLink(model, from, to) {
  const masters = model.hosts.filter((host) => host.master).map((host) => ({ host, before: joinedTo(model, host.name) }));
  const link = newLink(namer(model)("link"), from, to);
  insert(model, link);
  const adoptions = masters.map(({ host, before }) => {
    const gained = [...joinedTo(model, host.name)].filter((name) => !before.has(name));
    return { master: host.name, slaves: adopt(model, host, new Set(gained)) };
  });
  return { link, adoptions: adoptions.filter(({ slaves }) => slaves.length > 0) };
}

/**
 * Splits an outage's target, such as `c#2`, into its icon and the rest.
 * @param {Model} model
 * @param {string} target
 * @returns {[string, string]}
 */
export function targetParts(model, target) {
  const node = /^(.*)(#\d+)$/s.exec(target);
  return node && model.clusters.some((cluster) => cluster.name === node[1]) ? [node[1], node[2]] : [target, ""];
}

/**
 * @param {Model} model
 * @param {Item} item
 * @param {string} name
 * @returns {void}
 */
export function rename(model, item, name) {
  const old = item.name;
  // A file may give two items one name; what refers to it then stays with the other.
  const shared = itemsOf(model).some((other) => other !== item && other.name === old);
  const renamed = (/** @type {string} */ found) => (found === old && !shared ? name : found);
  for (const { master } of model.hosts) if (master) master.slaves = master.slaves.map(renamed);
  for (const ends of [...model.links.map((link) => link.ends), ...model.routes]) {
    if (ends) [ends.from, ends.to] = [renamed(ends.from), renamed(ends.to)];
  }
  for (const hop of model.routes.flatMap((route) => route.hops)) hop.name = renamed(hop.name);
  for (const outage of model.outages) {
    const [icon, node] = targetParts(model, outage.target);
    outage.target = renamed(icon) + node;
  }
  for (const load of model.load?.machine ?? []) load.master = renamed(load.master);
  if (typeof model.receivers === "object") model.receivers.named = model.receivers.named.map(renamed);
  item.name = name;
}

/**
 * Removes items, with the links, routes, outages and loads that cannot exist without them.
 * @param {Model} model
 * @param {Set<number>} ids
 * @returns {[number, string][]} How many of each of those went too.
 */
export function remove(model, ids) {
  /** @type {() => [number, string][]} */
  const dependants = () => [
    [model.links.filter(({ id }) => !ids.has(id)).length, "link"],
    [model.routes.length, "given route"],
    [model.outages.length, "outage"],
    [model.load?.machine?.length ?? 0, "task set"],
  ];
  const before = dependants();
  const stays = (/** @type {Item} */ item) => !ids.has(item.id);
  const gone = new Set(itemsOf(model).map((item) => item.name));
  for (const item of itemsOf(model).filter(stays)) gone.delete(item.name);
  for (const { name, ends } of model.links) if (ends && (gone.has(ends.from) || gone.has(ends.to))) gone.add(name);
  const kept = (/** @type {string} */ name) => !gone.has(name);

  model.outages = model.outages.filter((outage) => kept(targetParts(model, outage.target)[0]));
  model.hosts = model.hosts.filter(stays);
  model.clusters = model.clusters.filter(stays);
  model.internets = model.internets.filter(stays);
  model.links = model.links.filter((link) => stays(link) && kept(link.name));
  model.routes = model.routes.filter(({ from, to, hops }) => [from, to, ...hops.map((hop) => hop.name)].every(kept));
  for (const { master } of model.hosts) if (master) master.slaves = master.slaves.filter(kept);
  if (model.load?.machine) model.load.machine = model.load.machine.filter((load) => kept(load.master));
  if (typeof model.receivers === "object") model.receivers.named = model.receivers.named.filter(kept);
  return dependants().map(([count, noun], index) => [before[index][0] - count, noun]);
}
