//! Saving a run's tasks, to replay them.

use std::path::Path;

use gridloom_core::Task;
use gridloom_trace::{Format, Header, Record, WmsKind, Writer};

use super::masters::Dealer;
use super::{Error, Masters, Scenario};

impl Scenario {
    /// Saves the tasks as a WMS trace of kind iSPD, with the sizes that were drawn or converted.
    ///
    /// A trace cannot say which master a task went to. So unless all went to the master that would
    /// receive a trace anyway, they are grouped by master, and the result is what to give
    /// [`with_masters`](Self::with_masters) for the same run again.
    ///
    /// # Errors
    /// If the load cannot be read, or the file cannot be written.
    pub fn save_trace(&self, path: impl AsRef<Path>) -> Result<Option<Masters>, Error> {
        let masters = self.platform.masters();
        let mut writer =
            Writer::create(path, &Header::new(Format::Wms).with_wms_kind(WmsKind::Ispd))?;
        let mut counts = vec![0; masters.len()];
        let mut write = |mut task: Task| {
            let origin = task.origin.unwrap_or_default() as usize;
            let master = masters.get(origin).ok_or_else(|| {
                Error::Setting(format!("task `{}` names no master of the model", task.id))
            })?;
            counts[origin] += 1;
            task.user
                .get_or_insert_with(|| self.platform.owners()[master.owner as usize].clone());
            Ok(writer.write_record(&Record::from(task))?)
        };
        self.feed(|mut tasks, _| {
            if masters.len() == 1 {
                return tasks.try_for_each(&mut write);
            }
            let mut tasks: Vec<_> = tasks.collect();
            tasks.sort_by_key(|task| task.origin);
            tasks.into_iter().try_for_each(&mut write)
        })?;
        writer.finish()?;

        let used: Vec<_> = (0..).zip(counts).filter(|&(_, count)| count > 0).collect();
        let mut unasked = self.clone();
        unasked.masters = None;
        let mut dealer = Dealer::new(&unasked.receiving(false), &self.platform, 2)?;
        let as_by_default = match used[..] {
            [(master, _)] => [dealer.deal(), dealer.deal()] == [Some(master); 2],
            _ => used.is_empty(),
        };
        let blocks = used
            .into_iter()
            .map(|(master, count)| (masters[master as usize].name.to_string(), count));
        Ok((!as_by_default).then(|| Masters::Blocks(blocks.collect())))
    }
}
