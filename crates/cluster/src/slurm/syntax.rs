//! Settings as `slurm.conf` and `scontrol` write them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use gridloom_core::text::{excerpt, fold_name};

use super::files::{File, Files};
use super::value::Setting;
use crate::Error;

const MAX_INCLUDE_DEPTH: usize = 16;
/// In the line of one node or partition, and in a table's header.
pub(super) const MAX_KEYS: usize = 256;

/// The settings of one thing, by their folded keys.
#[derive(Debug, Clone, Default)]
pub(super) struct Record(BTreeMap<String, Setting>);

impl Record {
    pub(super) fn of(settings: impl IntoIterator<Item = Setting>) -> Self {
        Self(
            settings
                .into_iter()
                .map(|setting| (fold_name(setting.key()), setting))
                .collect(),
        )
    }

    pub(super) fn get(&self, key: &str) -> Option<&Setting> {
        self.0.get(&fold_name(key))
    }

    /// Removes a setting, so that those left at the end are the ones that nothing has read.
    pub(super) fn remove(&mut self, key: &str) -> Option<Setting> {
        self.0.remove(&fold_name(key))
    }

    /// The same, but only a setting that has a value is given. `keys` are its names, between `|`.
    pub(super) fn take(&mut self, keys: &str) -> Option<Setting> {
        let all: Vec<Setting> = keys.split('|').filter_map(|key| self.remove(key)).collect();
        all.into_iter().find(|setting| !setting.is_unset())
    }

    pub(super) fn read<T>(
        &mut self,
        keys: &str,
        read: impl FnOnce(&Setting) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        self.take(keys).as_ref().map(read).transpose()
    }

    /// Reads a setting into `field`, which keeps its value if there is none.
    pub(super) fn set<T>(
        &mut self,
        keys: &str,
        field: &mut T,
        read: impl FnOnce(&Setting) -> Result<T, Error>,
    ) -> Result<(), Error> {
        if let Some(value) = self.read(keys, read)? {
            *field = value;
        }
        Ok(())
    }

    pub(super) fn fill_from(&mut self, defaults: &Self) {
        for (key, setting) in &defaults.0 {
            self.0.entry(key.clone()).or_insert_with(|| setting.clone());
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &Setting)> {
        self.0.iter().map(|(key, setting)| (&**key, setting))
    }
}

/// A `slurm.conf`, with its includes and its `DEFAULT` lines applied.
#[derive(Debug, Default)]
pub(super) struct Conf {
    pub(super) settings: Record,
    pub(super) nodes: Vec<Record>,
    pub(super) node_sets: Vec<Record>,
    pub(super) down_nodes: Vec<Record>,
    pub(super) partitions: Vec<Record>,
    default_node: Record,
    default_partition: Record,
}

pub(super) fn conf(file: &File, files: &mut Files) -> Result<Conf, Error> {
    let mut conf = Conf::default();
    conf.read(file, file.path.parent().unwrap_or(Path::new("")), files, 0)?;
    Ok(conf)
}

/// Each line of a text, with the place at which it begins.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split('\n').scan(0, |start, line| {
        Some((std::mem::replace(start, *start + line.len() + 1), line))
    })
}

/// The places of the words of a `slurm.conf`, line by line.
fn words(text: &str) -> impl Iterator<Item = Vec<Range<usize>>> {
    let mut lines = lines(text);
    std::iter::from_fn(move || {
        let mut words: Vec<Range<usize>> = Vec::new();
        let (mut in_word, mut in_quotes) = (false, false);
        loop {
            let Some((start, line)) = lines.next() else {
                return Some(words).filter(|words| !words.is_empty());
            };
            let comment = line
                .match_indices('#')
                .find(|&(at, _)| !line[..at].ends_with('\\'));
            let line = line[..comment.map_or(line.len(), |(at, _)| at)].trim_end();
            let content = line.strip_suffix('\\').unwrap_or(line);
            // A list that ends a continued line with a comma goes on after the next one's indent.
            let in_list = in_word
                && words
                    .last()
                    .is_some_and(|word| text[word.clone()].ends_with(','));
            let indent = if in_list {
                content.len() - content.trim_start().len()
            } else {
                0
            };
            for (at, character) in content.char_indices().skip_while(|&(at, _)| at < indent) {
                in_quotes ^= character == '"';
                let place = start + at..start + at + character.len_utf8();
                match words.last_mut() {
                    _ if character.is_whitespace() && !in_quotes => in_word = false,
                    Some(word) if in_word => word.end = place.end,
                    _ => {
                        words.push(place);
                        in_word = true;
                    }
                }
            }
            if content.len() == line.len() {
                return Some(words);
            }
        }
    })
}

/// The settings of one line, with or without spaces around each `=`.
fn settings(file: &File, words: &[Range<usize>]) -> Result<Vec<Setting>, Error> {
    let text = |place: &Range<usize>| &file.text[place.clone()];
    let mut words = words.iter().peekable();
    let mut settings: Vec<Setting> = Vec::new();
    while let Some(word) = words.next() {
        let (key, mut value) = match text(word).find('=') {
            Some(at @ 1..) => (word.start..word.start + at, word.start + at + 1..word.end),
            _ => match words.next_if(|next| text(next).starts_with('=')) {
                Some(next) => (word.clone(), next.start + 1..next.end),
                None => {
                    return Err(file.error(
                        word.clone(),
                        format!("expected Key=value, found `{}`", excerpt(text(word))),
                    ));
                }
            },
        };
        // Only a list of parameters has an `=` in it; elsewhere, that word is the next setting.
        let is_value = |next: &&Range<usize>| {
            !text(next).contains('=') || settings.is_empty() || text(next).starts_with('"')
        };
        if value.is_empty()
            && let Some(next) = words.next_if(is_value)
        {
            value = next.clone();
        }
        if settings.len() == MAX_KEYS {
            return Err(file.error(key, format!("a line may have at most {MAX_KEYS} settings")));
        }
        settings.push(Setting {
            file: file.clone(),
            key,
            value,
        });
    }
    Ok(settings)
}

impl Conf {
    fn read(
        &mut self,
        file: &File,
        folder: &Path,
        files: &mut Files,
        depth: usize,
    ) -> Result<(), Error> {
        for words in words(&file.text) {
            if let [keyword, name, ..] = &words[..]
                && file.text[keyword.clone()].eq_ignore_ascii_case("include")
            {
                let fail = |message: String| file.error(name.clone(), message);
                if depth == MAX_INCLUDE_DEPTH {
                    return Err(fail(format!(
                        "files include each other in a circle, or more than {MAX_INCLUDE_DEPTH} deep"
                    )));
                }
                let path = self.included(file.text[name.clone()].trim_matches('"'), folder);
                if !path.is_file() {
                    return Err(fail(format!(
                        "there is no file {} to include; copy it beside slurm.conf",
                        path.display()
                    )));
                }
                let inner = files.read(&path).map_err(|error| fail(error.to_string()))?;
                self.read(&inner, folder, files, depth + 1)?;
                continue;
            }
            let settings = settings(file, &words)?;
            let Some(first) = settings.first() else {
                continue;
            };
            let (kind, is_default) = (fold_name(first.key()), first.is("DEFAULT"));
            let mut record = Record::of(settings);
            let (list, default) = match &*kind {
                "nodename" => (&mut self.nodes, Some(&mut self.default_node)),
                "partitionname" => (&mut self.partitions, Some(&mut self.default_partition)),
                "nodeset" => (&mut self.node_sets, None),
                "downnodes" => (&mut self.down_nodes, None),
                "frontendname" => continue,
                _ => {
                    self.settings.0.extend(record.0);
                    continue;
                }
            };
            if let Some(default) = default {
                record.fill_from(default);
                if record.0.len() > MAX_KEYS {
                    return Err(file.error(
                        words[0].clone(),
                        format!("a line may have at most {MAX_KEYS} settings, with its defaults"),
                    ));
                } else if is_default {
                    *default = record;
                    continue;
                }
            }
            list.push(record);
        }
        Ok(())
    }

    /// A path that was absolute on the cluster means the copy beside `slurm.conf`, if there is one.
    fn included(&self, name: &str, folder: &Path) -> PathBuf {
        let cluster = self
            .settings
            .get("ClusterName")
            .map(Setting::text)
            .unwrap_or_default();
        let path = PathBuf::from(name.replace("%c", &cluster));
        let parts: Vec<_> = path.iter().collect();
        let mut copies =
            (1..parts.len().min(64)).map(|from| folder.join(PathBuf::from_iter(&parts[from..])));
        copies
            .find(|copy| path.has_root() && copy.is_file())
            .unwrap_or_else(|| folder.join(&path))
    }
}

/// What `scontrol show config` prints: `Key = value` on each line.
pub(super) fn shown_config(file: &File) -> Result<Record, Error> {
    let settings = lines(&file.text).filter_map(|(start, line)| {
        let (key, _) = line.split_once('=')?;
        let indent = key.len() - key.trim_start().len();
        Some(Setting {
            file: file.clone(),
            key: start + indent..start + indent + key.trim().len(),
            value: start + key.len() + 1..start + line.len(),
        })
    });
    let record = Record::of(settings);
    match record.0.is_empty() && !file.text.trim().is_empty() {
        true => Err(file.error(0..0, "expected the output of `scontrol show config`")),
        false => Ok(record),
    }
}

/// What `scontrol show nodes` or `partitions` prints: records that each begin with `first_key`.
pub(super) fn shown(file: &File, first_key: &str) -> Result<Vec<Record>, Error> {
    let (mut records, mut start) = (Vec::<Record>::new(), 0);
    for word in file.text.split(|c: char| c.is_ascii_whitespace()) {
        let from = start;
        start = from + word.len() + 1;
        // Words without a key are the rest of a free text, such as a reason.
        let Some((key, _)) = word.split_once('=') else {
            continue;
        };
        if key.eq_ignore_ascii_case(first_key) {
            records.push(Record::default());
        }
        let Some(record) = records.last_mut() else {
            return Err(file.error(
                from..from + word.len(),
                format!("expected `{first_key}=`, as `scontrol show` prints it"),
            ));
        };
        let setting = Setting {
            file: file.clone(),
            key: from..from + key.len(),
            value: from + key.len() + 1..from + word.len(),
        };
        record.0.entry(fold_name(key)).or_insert(setting);
    }
    Ok(records)
}
