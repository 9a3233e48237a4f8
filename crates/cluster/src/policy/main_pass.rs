//! Slurm's main pass, which starts jobs strictly in order within each partition.

use super::queue::Queue;
use super::{Decisions, preemption};
use crate::node_set::NodeSet;

#[derive(Debug, Clone, Default)]
pub(super) struct MainPass {
    /// The nodes that no waiting job has closed to those behind it.
    open: NodeSet,
    usable: NodeSet,
    is_closed: Vec<bool>,
    tested: Vec<u32>,
}

impl MainPass {
    /// Looks at the first `depth` jobs. One that finds no room closes all its partition's nodes.
    pub(super) fn run(&mut self, queue: &mut Queue, depth: u32, decisions: &mut Decisions<'_>) {
        let (layout, settings) = (&decisions.layout, &decisions.site().scheduler);
        let preempts = layout.site.preemption.by.is_some();
        let (partition_depth, mut starts_left) = (
            settings.partition_depth,
            settings.max_starts.unwrap_or(u32::MAX),
        );
        self.open.clone_from(&decisions.calendar.up);
        self.is_closed.clear();
        self.is_closed.resize(layout.partitions.len(), false);
        self.tested.clear();
        self.tested.resize(layout.partitions.len(), 0);

        let (mut cursor, mut depth_left, mut passed_over) = (0, depth, None);
        let mut has_room = preempts || decisions.occupancy.has_room_on(&self.open);
        while has_room
            && depth_left > 0
            && starts_left > 0
            && let Some(entry) = queue.next(&mut cursor, decisions)
        {
            let partition = usize::from(entry.partition);
            self.tested[partition] += 1;
            if partition_depth.is_some_and(|most| self.tested[partition] > most) {
                continue;
            }
            depth_left -= 1;
            if self.is_closed[partition] || passed_over == Some(entry.kind()) {
                continue;
            }
            let cluster = &*decisions.cluster;
            let (job, demand) = entry.look_up(cluster);
            if cluster.is_limited(demand) {
                passed_over = Some(entry.kind());
                continue;
            }
            cluster.usable(demand, cluster.now, &mut self.usable);
            self.usable.intersect(&self.open);
            if let Some(room) = preemption::make_room(
                cluster,
                (job, demand),
                &self.usable,
                &mut decisions.workspace.placer,
            ) {
                starts_left -= u32::from(room.start(&entry, decisions));
                passed_over = None;
            } else if demand.reservation.is_some()
                || !demand.fits(&cluster.layout.empty, &self.usable)
            {
                // It waits for closed nodes, which the jobs behind it cannot take from it.
                passed_over = Some(entry.kind());
                continue;
            } else if entry.may_hold_nodes(cluster) {
                self.is_closed[partition] = true;
                self.open
                    .subtract(&cluster.layout.partitions[partition].nodes);
            }
            has_room = match preempts {
                true => self.open.meets(&self.open),
                false => decisions.occupancy.has_room_on(&self.open),
            };
        }
    }
}
