// Questions about a model, and new parts for one. Whether a model is right is for the server to say.

/** @import { Host, Cluster, Icon, Item, Kind, Link, Model, Point, Tasks } from "./types.js" */

export const DEFAULT_POLICY = "round-robin";
export const DEFAULT_OWNER = "user1";

let lastId = 0;

/** @returns {number} */
export const freshId = () => ++lastId;

/** @returns {Tasks} */
export const defaultTasks = () => ({
  count: 100,
  work: "constant(5000)",
  data: "constant(1)",
  arrivals: { burst: { mean: 0 } },
});

/** @returns {Model} */
export const emptyModel = () => ({
  owners: [],
  hosts: [],
  clusters: [],
  internets: [],
  links: [],
  routes: [],
  outages: [],
  load: { random: defaultTasks() },
  receivers: "top",
});

/**
 * @param {Model} model
 * @returns {Icon[]}
 */
export const iconsOf = (model) => [...model.hosts, ...model.clusters, ...model.internets];

/**
 * @param {Model} model
 * @returns {Item[]}
 */
export const itemsOf = (model) => [...iconsOf(model), ...model.links];

/**
 * @param {Model} model
 * @returns {boolean} Whether a file or the user has placed any of its icons.
 */
export const hasPositions = (model) => iconsOf(model).some(({ position }) => !position.automatic);

/**
 * Gives every item an id, which outlasts a change of name.
 * @param {Model} model
 * @param {Item[]} [earlier] An item that has the name of one of these keeps its id, and its zones.
 * @returns {Model}
 */
export function identified(model, earlier = []) {
  const named = new Map(earlier.map((item) => [item.name, item]));
  for (const item of itemsOf(model)) {
    const old = named.get(item.name);
    item.id = old?.id ?? freshId();
    if (old && "zones" in old && "position" in item) item.zones ??= old.zones;
    named.delete(item.name);
  }
  return model;
}

/**
 * @param {string} name Such as `node-07.lyon.fr`.
 * @returns {{stem: string, number: string, domain: string}} Such as `node-`, `07` and `.lyon.fr`.
 */
export function splitName(name) {
  const [, stem, number, domain = ""] = /^([^.]*?)(\d*)(\..*)?$/s.exec(name) ?? [];
  return { stem, number, domain };
}

/**
 * @param {Icon} icon
 * @returns {Kind}
 */
export function kindOf(icon) {
  if ("master" in icon) return icon.master ? "master" : "host";
  return "nodes" in icon ? "cluster" : "internet";
}

/**
 * The hosts and cluster heads that schedule tasks.
 * @param {Model} model
 * @returns {(Host | Cluster)[]}
 */
export const mastersOf = (model) => [
  ...model.hosts.filter((host) => host.master),
  ...model.clusters.filter((cluster) => cluster.head),
];

/**
 * Makes a function that gives names such as `host3`, each unused until then.
 * @param {Model} model
 * @returns {(stem: string) => string}
 */
export function namer(model) {
  const taken = new Set(itemsOf(model).map((item) => item.name));
  return (stem) => {
    let number = 1;
    while (taken.has(`${stem}${number}`)) number++;
    taken.add(`${stem}${number}`);
    return `${stem}${number}`;
  };
}

/**
 * @param {Kind} kind
 * @param {string} name
 * @param {Point} position
 * @returns {Icon}
 */
export function newIcon(kind, name, position) {
  const placed = { id: freshId(), name, position };
  const machine = { ...placed, power: 1000, cores: 1, owner: DEFAULT_OWNER };
  switch (kind) {
    case "host":
      return { ...machine, load: 0, master: null };
    case "master":
      return { ...machine, load: 0, master: { policy: DEFAULT_POLICY, slaves: [] } };
    case "cluster":
      return { ...machine, nodes: 8, bandwidth: 1000, latency: 0.001, head: true, policy: DEFAULT_POLICY };
    case "internet":
      return { ...placed, bandwidth: 100, latency: 0.02, load: 0 };
  }
}

/**
 * @param {string} name
 * @param {string} from
 * @param {string} to
 * @returns {Link}
 */
export const newLink = (name, from, to) => ({
  id: freshId(),
  name,
  bandwidth: 1000,
  latency: 0.001,
  load: 0,
  ends: { from, to },
  duplex: "split",
  contended: true,
});

/**
 * The names of the icons joined to `name` directly, or through internet nodes alone.
 * @param {Model} model
 * @param {string} name
 * @returns {Set<string>}
 */
export function joinedTo(model, name) {
  const junctions = new Set(model.internets.map((internet) => internet.name));
  const reached = new Set([name]);
  // A set's loop also visits what is added during it.
  for (const here of reached) {
    if (here !== name && !junctions.has(here)) continue;
    for (const { ends } of model.links) {
      if (ends?.from === here) reached.add(ends.to);
      if (ends?.to === here) reached.add(ends.from);
    }
  }
  reached.delete(name);
  return reached;
}

/**
 * All of a model that affects a run, as text to compare.
 * @param {Model} model
 * @returns {string}
 */
export const substance = (model) => JSON.stringify(model, (key, value) => (key === "position" ? undefined : value));
