//! The WMS reader and writer, through their public interface.

mod faults;
mod oracle;
mod reading;

use gridloom_wms::{Error, Reader, Record};

fn read(text: impl AsRef<[u8]>) -> Result<Vec<Record>, Error> {
    Reader::new(text.as_ref())?.collect()
}

fn document(tasks: &str) -> String {
    format!("<system>\n<trace>\n<format kind=\"SWF\"/>\n{tasks}\n</trace>\n</system>\n")
}
