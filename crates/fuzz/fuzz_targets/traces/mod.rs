//! The check that the `trace`, `sacct` and `batsim` targets share.

use gridloom::trace::{Format, ReadOptions, Reader, Summary, Writer};

/// Reads `bytes` leniently, sums them up, and writes them in one format, which their length
/// chooses. What was written must read back strictly, with every record.
pub fn check(options: ReadOptions, bytes: &[u8]) {
    let options = options.with_lenient(true);
    let Ok(summary) = options.read(bytes).and_then(Summary::of) else {
        return;
    };
    assert!(summary.run_time_sum_s.is_finite() && summary.processor_time_s.is_finite());

    let targets = [
        Format::Swf,
        Format::Gwf,
        Format::Wms,
        Format::Batsim,
        Format::Csv,
    ];
    let format = targets[bytes.len() % targets.len()];
    let (reader, mut file) = (options.read(bytes).unwrap(), Vec::new());
    let Ok(mut writer) = Writer::new(&mut file, &reader.header().clone().with_format(format))
    else {
        return;
    };
    for record in reader.records() {
        if writer.write_record(&record.unwrap()).is_err() {
            return;
        }
    }
    let written = writer.finish().unwrap();
    assert_eq!(written.records + written.left_out, summary.records);
    let again = ReadOptions::new().with_format(format).with_pieces(true);
    let again = again.read(file.as_slice()).map(Reader::jobs).unwrap();
    assert_eq!(again.map(Result::unwrap).count() as u64, written.records);
}
