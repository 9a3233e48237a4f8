//! Writes elements and attributes.

use std::fmt::{self, Display};

use xmlwriter::{Indent, Options, XmlWriter};

use crate::escape::replacement;
use crate::number::{push_real, push_whole};

/// Writes XML with one tag on each line. Values are escaped, and names are written as given.
///
/// A writer holds its text until [`finish`](Self::finish). To stream a long file, use one writer
/// for each batch of records.
///
/// ```
/// let mut xml = gridloom_text::xml::Writer::new("<?xml version=\"1.0\"?>\n", 2);
/// xml.open("zone").set("id", "R&D");
/// xml.empty("host", &[("cores", &8)]);
/// assert_eq!(
///     xml.finish(),
///     "<?xml version=\"1.0\"?>\n<zone id=\"R&amp;D\">\n  <host cores=\"8\"/>\n</zone>\n"
/// );
/// ```
pub struct Writer {
    xml: XmlWriter,
    prolog: &'static str,
    ascii: bool,
}

impl Writer {
    /// A writer that puts `prolog` before the first element, and indents by so many spaces.
    #[inline]
    pub fn new(prolog: &'static str, indent: u8) -> Self {
        let options = Options {
            indent: Indent::Spaces(indent),
            ..Options::default()
        };
        Self {
            xml: XmlWriter::new(options),
            prolog,
            ascii: false,
        }
    }

    /// Writes characters outside ASCII as references such as `&#233;`, so that the text is right
    /// in whatever encoding the prolog declares.
    #[inline]
    #[must_use]
    pub fn with_ascii_only(mut self) -> Self {
        self.ascii = true;
        self
    }

    /// Starts an element inside the one that is open.
    #[inline]
    pub fn open(&mut self, name: &str) -> &mut Self {
        self.xml.start_element(name);
        self
    }

    /// Gives an attribute to the element that was just opened. A control character that XML cannot
    /// hold becomes U+FFFD.
    ///
    /// # Panics
    /// Here and in the other `set` methods, if an element was closed since the last was opened.
    pub fn set(&mut self, name: &str, value: impl Display) -> &mut Self {
        self.set_text(name, &value.to_string())
    }

    /// As [`set`](Self::set), if there is a value.
    pub fn set_optional(&mut self, name: &str, value: Option<impl Display>) -> &mut Self {
        match value {
            Some(value) => self.set(name, value),
            None => self,
        }
    }

    /// As [`set`](Self::set), without the cost of formatting.
    #[inline]
    pub fn set_text(&mut self, name: &str, value: &str) -> &mut Self {
        self.xml
            .write_attribute_raw(name, |out| push_escaped(out, value, self.ascii));
        self
    }

    /// As [`set`](Self::set), and quicker if the number is whole.
    #[inline]
    pub fn set_number(&mut self, name: &str, value: f64) -> &mut Self {
        self.xml
            .write_attribute_raw(name, |out| push_real(out, value));
        self
    }

    /// As [`set`](Self::set), without the cost of formatting.
    #[inline]
    pub fn set_whole(&mut self, name: &str, value: u64) -> &mut Self {
        self.xml
            .write_attribute_raw(name, |out| push_whole(out, value));
        self
    }

    /// Ends the element that is open.
    pub fn close(&mut self) {
        self.xml.end_element();
    }

    /// Opens an element that has these attributes.
    pub fn start(&mut self, name: &str, attributes: &[(&str, &dyn Display)]) {
        self.open(name);
        for (name, value) in attributes {
            self.set(name, value);
        }
    }

    /// Writes an element that has these attributes and no content.
    pub fn empty(&mut self, name: &str, attributes: &[(&str, &dyn Display)]) {
        self.start(name, attributes);
        self.close();
    }

    /// The text, with every open element closed.
    #[inline]
    pub fn finish(self) -> String {
        let mut text = self.xml.end_document();
        text.insert_str(0, self.prolog);
        text
    }
}

impl fmt::Debug for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").finish_non_exhaustive()
    }
}

/// Appends the value of an attribute. xmlwriter itself escapes only quotation marks.
fn push_escaped(out: &mut Vec<u8>, text: &str, ascii: bool) {
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return out.extend_from_slice(text.as_bytes());
    }
    for character in text.chars() {
        // An apostrophe is safe between double quotes, and iSPD does not resolve references.
        match replacement(character).filter(|_| character != '\'') {
            Some(entity) if entity.is_ascii() => out.extend(entity.bytes()),
            Some(substitute) => push_escaped(out, substitute, ascii),
            None if character.is_ascii() => out.push(character as u8),
            None if ascii => out.extend(format!("&#{};", u32::from(character)).bytes()),
            None => out.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
}
