// The shapes that the server sends and takes. Only the type checker reads this file.

/**
 * @typedef {{x: number, y: number, automatic?: boolean}} Point `automatic` marks a place that the editor chose.
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 * @typedef {{policy: string | null, slaves: string[]}} Master
 * @typedef {{id: number, name: string, position: Point, zones?: string[] | null}} Placed
 *   `id` exists only in the page. So does `zones`, the SimGrid zones around a host, from the outermost,
 *   and then its cluster or "".
 * @typedef {Placed & {power: number, load: number, cores: number, owner: string, master: Master | null}} Host
 * @typedef {Placed & {nodes: number, power: number, cores: number, bandwidth: number, latency: number,
 *   head: boolean, policy: string | null, owner: string}} Cluster
 * @typedef {Placed & {bandwidth: number, latency: number, load: number}} Internet
 * @typedef {{id: number, name: string, bandwidth: number, latency: number, load: number,
 *   ends: {from: string, to: string} | null, duplex: string, contended: boolean}} Link
 * @typedef {Host | Cluster | Internet} Icon
 * @typedef {Icon | Link} Item
 * @typedef {"host" | "master" | "cluster" | "internet"} Kind
 *
 * @typedef {{burst: {mean: number}} | {poisson: {mean_gap: number}}} Arrivals
 * @typedef {{count: number, work: string, data: string, arrivals: Arrivals}} Tasks
 * @typedef {{master: string, tasks: Tasks, owner: string, application: string | null}} MachineLoad
 * @typedef {{path: string, tasks: number | null, format: string | null}} TraceLoad
 * @typedef {{random?: Tasks, machine?: MachineLoad[], trace?: TraceLoad}} Load Exactly one is set.
 *
 * @typedef {object} Model
 * @property {string[]} owners
 * @property {Host[]} hosts
 * @property {Cluster[]} clusters
 * @property {Internet[]} internets
 * @property {Link[]} links
 * @property {{from: string, to: string, hops: {name: string}[]}[]} routes
 * @property {{target: string}[]} outages
 * @property {Load | null} load
 * @property {"all" | "top" | {named: string[]}} receivers
 *
 * @typedef {{master: string | null, deployment: string | null, mega_units: boolean}} Reading
 *   What a SimGrid or GridSim file leaves open.
 * @typedef {{path: string, format: string, stamp: string | null, reading?: Reading}} ModelFile
 *   `stamp` identifies the content that was last read or written.
 * @typedef {{model: Model, has_positions: boolean, file: ModelFile, notes: string[]}} Opened
 * @typedef {{panel: string, selection: number[], control: string, label: string, text: string,
 *   reason: string}} Refused A typed value that was not taken, and the field that holds it.
 * @typedef {{severity: "error" | "warning", subject: {kind: string, index?: number}, message: string,
 *   help: string | null, id?: number}} Problem
 * @typedef {{name: string, description: string, is_file: boolean}} Policy
 * @typedef {{name: string, title: string, extension: string}} Format
 * @typedef {{name: string, scope: string, description: string}} Variable
 * @typedef {{folder: string, file: string | null, new_file?: ModelFile | null, formats: Format[],
 *   variables: Variable[]}} Session `new_file` is set if `file` does not exist yet.
 *
 * @typedef {object} Outcome One policy's run.
 * @property {string} policy
 * @property {number | null} mean_turnaround_s What policies are ranked by.
 * @property {string} mean_turnaround
 * @property {string} headline
 * @property {[string, string][]} facts
 * @property {[string, number][]} busy_pct By the name of an icon or link.
 * @property {string[]} warnings
 */

export {};
