// The settings of whatever is selected. With several selected, a change goes to all of its kind.

import { linkSelection, selectedIcons } from "../canvas/keyboard.js";
import { button, counted, div, facts, html, paragraph } from "../dom.js";
import { adopt, rename } from "../edits.js";
import { DEFAULT_POLICY, itemsOf, joinedTo } from "../model.js";
import { commit, on, select, selected, state } from "../store.js";
import { MOST_U32, choiceField, fillForm, nameField, numberField, tickField } from "./fields.js";
import { policyField } from "./policies.js";
import { problemList } from "./problems.js";

/** @import { Cluster, Host, Internet, Item, Link, Master } from "../types.js" */
/** @import { Child } from "../dom.js" */
/** @import { NumberOptions } from "./fields.js" */

const MOST_LOOSE = 100;

/** @satisfies {Record<string, [string, NumberOptions]>} */
const NUMBERS = {
  power: ["Power", { unit: "MFlop/s" }],
  cores: ["Cores", { most: MOST_U32 }],
  nodes: ["Nodes", { most: MOST_U32 }],
  load: ["Other load", { unit: "%" }],
  bandwidth: ["Bandwidth", { unit: "Mbit/s" }],
  latency: ["Latency", { unit: "s" }],
};

/**
 * @template Value
 * @param {Value[]} values
 * @returns {Value | undefined} The value, if all are the same.
 */
const shared = (values) => (values.every((value) => value === values[0]) ? values[0] : undefined);

/**
 * @template Target
 * @template {keyof Target} Key
 * @param {Target[]} items
 * @param {Key} key
 * @returns {[Target[Key] | undefined, (value: Target[Key], source?: object) => void]}
 *   What they share, and how to set it for all.
 */
function bind(items, key) {
  return [shared(items.map((item) => item[key])), (value, source) => {
    for (const item of items) item[key] = value;
    commit(source);
  }];
}

/**
 * @template {keyof typeof NUMBERS} Key
 * @param {Record<Key, number>[]} items
 * @param {Key[]} keys
 * @returns {HTMLElement[]}
 */
const numbers = (items, keys) => keys.map((key) => numberField(NUMBERS[key][0], ...bind(items, key), NUMBERS[key][1]));

/**
 * @param {Item} item
 * @returns {HTMLElement}
 */
function itemName(item) {
  return nameField("Name", item.name, (name, source) => {
    if (itemsOf(state.model).some((other) => other !== item && other.name === name)) return "Something else has this name.";
    rename(state.model, item, name);
    return commit(source);
  });
}

/**
 * @param {Host} host
 * @param {Master} master
 * @returns {Child[]}
 */
function slaveFields(host, master) {
  const candidates = [...state.model.hosts, ...state.model.clusters].filter((icon) => icon !== host).map((icon) => icon.name);
  const chosen = new Set(master.slaves);
  const choose = (/** @type {Iterable<string>} */ names) => {
    master.slaves = [...new Set(names)];
    commit();
  };
  const linked = () => {
    const joined = joinedTo(state.model, host.name);
    return candidates.filter((name) => joined.has(name));
  };
  const tick = (/** @type {string} */ name) => tickField(name, chosen.has(name), (ticked) =>
    choose(ticked ? [...master.slaves, name] : master.slaves.filter((slave) => slave !== name)));
  return [
    div("row spread", html("h3", {}, counted(master.slaves.length, "slave")), div("row",
      button("Add linked", () => choose([...master.slaves, ...linked()]), "small"),
      button("None", () => choose([]), "small"))),
    candidates.length + chosen.size === 0
      ? paragraph("Place hosts or clusters, and link them to this master.")
      : div("list", ...[...new Set([...candidates, ...chosen])].map(tick)),
  ];
}

/**
 * @param {Host[]} hosts
 * @returns {Child[]}
 */
function hostFields(hosts) {
  const masters = hosts.flatMap((host) => host.master ?? []);
  const setRole = (/** @type {boolean} */ isMaster) => {
    const changed = hosts.filter((host) => isMaster !== (host.master !== null));
    for (const host of changed) host.master = isMaster ? { policy: DEFAULT_POLICY, slaves: [] } : null;
    if (isMaster) for (const host of changed) adopt(state.model, host, joinedTo(state.model, host.name));
    commit();
  };
  const [policy, setPolicy] = bind(masters, "policy");
  return [
    ...numbers(hosts, ["power", "cores", "load"]),
    nameField("Owner", ...bind(hosts, "owner")),
    tickField("Master: hands out tasks, and runs none", shared(hosts.map((host) => host.master !== null)), setRole),
    masters.length > 0 && policyField(policy === null ? DEFAULT_POLICY : policy, setPolicy),
    ...(hosts.length === 1 && masters.length === 1 ? slaveFields(hosts[0], masters[0]) : []),
  ];
}

/**
 * @param {Cluster[]} clusters
 * @returns {Child[]}
 */
function clusterFields(clusters) {
  const heads = clusters.filter((cluster) => cluster.head);
  const [policy, setPolicy] = bind(heads, "policy");
  const setHead = (/** @type {boolean} */ head) => {
    for (const cluster of clusters) Object.assign(cluster, { head, policy: head ? (cluster.policy ?? DEFAULT_POLICY) : null });
    commit();
  };
  return [
    ...numbers(clusters, ["nodes", "power", "cores"]),
    nameField("Owner", ...bind(clusters, "owner")),
    paragraph("Power is that of one core, and cores are per node."),
    html("h3", {}, "Switch"),
    ...numbers(clusters, ["bandwidth", "latency"]),
    tickField("Has a head: a master for its own nodes", bind(clusters, "head")[0], setHead),
    heads.length > 0 && policyField(policy === null ? DEFAULT_POLICY : policy, setPolicy),
  ];
}

/**
 * @param {Internet[]} internets
 * @returns {Child[]}
 */
const internetFields = (internets) => [
  ...numbers(internets, ["bandwidth", "latency", "load"]),
  paragraph("It delays each transfer that crosses it. Transfers never queue here."),
];

/**
 * @param {Link[]} links
 * @returns {Child[]}
 */
function linkFields(links) {
  const { ends, duplex } = links[0];
  const reverse = () => {
    links[0].ends = ends && { from: ends.to, to: ends.from };
    commit();
  };
  const oneWay = duplex === "one_way";
  return [
    ...numbers(links, ["bandwidth", "latency", "load"]),
    choiceField("Direction", bind(links, "duplex")[0], [
      ["split", "Both ways"],
      ["shared", "Both ways, sharing the bandwidth"],
      ["one_way", "One way"],
    ], bind(links, "duplex")[1]),
    tickField("Transfers compete for it", ...bind(links, "contended")),
    links.length === 1 && ends && div("row spread",
      paragraph(`${ends.from} ${oneWay ? "→" : "↔"} ${ends.to}`),
      oneWay && button("Reverse", reverse, "small")),
  ];
}

/** @returns {Child[]} */
function overview() {
  const { hosts, clusters, internets, links, routes, outages } = state.model;
  const masters = hosts.filter((host) => host.master).length;
  const counts = Object.entries({
    Masters: masters,
    Hosts: hosts.length - masters,
    Clusters: clusters.length,
    "Cluster nodes": clusters.reduce((sum, cluster) => sum + cluster.nodes, 0),
    "Internet nodes": internets.length,
    Links: links.length,
    "Given routes": routes.length,
    Outages: outages.length,
  });
  const loose = links.filter((link) => !link.ends);
  return [
    html("h2", {}, "This model"),
    facts(counts.filter(([, count]) => count > 0).map(([name, count]) => [name, count.toLocaleString("en")])),
    paragraph("Select an icon or a link to change its settings."),
    routes.length + outages.length > 0 && paragraph("Routes, drawn dotted, and outages are changed with “Edit as text”."),
    loose.length > 0 && html("h3", {}, "Links that only routes use"),
    loose.length > 0 && div("list", ...loose.slice(0, MOST_LOOSE).map((link) => button(link.name, () => select([link.id])))),
    loose.length > MOST_LOOSE && paragraph(`Find reaches the other ${counted(loose.length - MOST_LOOSE, "link")} by name.`),
  ];
}

/**
 * @template {Item} Kind
 * @param {Kind[]} all
 * @param {string} noun
 * @param {(items: Kind[]) => Child[]} fields
 * @returns {Child[]}
 */
function section(all, noun, fields) {
  const items = all.filter((item) => state.selection.has(item.id));
  if (items.length === 0) return [];
  if (state.selection.size > 1) return [div("stack group", html("h2", {}, counted(items.length, noun)), ...fields(items))];
  return [html("h2", {}, noun[0].toUpperCase() + noun.slice(1)), itemName(items[0]), ...fields(items)];
}

/** @returns {void} */
export function startSettings() {
  const problems = problemList(({ id }) => state.selection.has(id ?? 0), ["selection"]);
  on(["model", "selection", "policies"], () => {
    const { hosts, clusters, internets, links } = state.model;
    fillForm("settings", [...state.selection].sort((a, b) => a - b),
      ...(selected().length === 0 ? overview() : []),
      state.selection.size > 1 && paragraph("A change goes to all the selected of its kind."),
      ...section(hosts, "host", hostFields),
      ...section(clusters, "cluster", clusterFields),
      ...section(internets, "internet node", internetFields),
      ...section(links, "link", linkFields),
      [1, 2].includes(selectedIcons().length) && button(state.selection.size === 1 ? "Link to…" : "Link them", linkSelection),
      problems);
  });
}
