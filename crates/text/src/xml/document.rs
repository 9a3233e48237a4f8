//! A parsed text, and its elements.

use std::ops::Range;

use roxmltree::Node;

use super::Error;
use super::scan::find_root;

/// A parsed XML text. All that precedes the root element is skipped, so no DTD is read and no
/// entity is defined.
///
/// ```
/// use gridloom_text::xml::Document;
///
/// let text = r#"<zone><Host speed=" 2Gf "/></zone>"#;
/// let document = Document::parse(text)?;
/// let host = document.root().children_named("host").next().unwrap();
/// assert_eq!(host.get("speed"), Some("2Gf"));
/// assert_eq!(&text[host.span_of("speed")], r#"speed=" 2Gf ""#);
/// # Ok::<(), gridloom_text::xml::Error>(())
/// ```
#[derive(Debug)]
pub struct Document<'t> {
    tree: roxmltree::Document<'t>,
    prolog: &'t str,
}

impl<'t> Document<'t> {
    /// The deepest nesting of elements that is read.
    pub const MAX_DEPTH: usize = 100;
    /// The most attributes of one element that are read.
    pub const MAX_ATTRIBUTES: usize = 100;

    /// Parses `text`. The limits are checked first, so no text can overflow the stack.
    ///
    /// # Errors
    /// If the text is not well-formed, or passes a limit.
    pub fn parse(text: &'t str) -> Result<Self, Error> {
        let start = find_root(text, Self::MAX_DEPTH, Self::MAX_ATTRIBUTES)?
            .ok_or_else(|| Error::new("expected XML, found no element".to_owned(), 0..0))?;
        let (prolog, body) = text.split_at(start);
        // Old editors and interrupted copies end a file with these.
        let body = body.trim_end_matches(['\0', '\x1a']);
        match roxmltree::Document::parse(body) {
            Ok(tree) => Ok(Self { tree, prolog }),
            Err(error) => Err(malformed(&error, body, start)),
        }
    }

    /// The text before the root element, such as the declaration and the DOCTYPE.
    pub fn prolog(&self) -> &'t str {
        self.prolog
    }

    /// The root element.
    pub fn root(&self) -> Element<'_> {
        Element {
            node: self.tree.root_element(),
            offset: self.prolog.len(),
        }
    }
}

fn malformed(error: &roxmltree::Error, body: &str, offset: usize) -> Error {
    use roxmltree::Error::{UnclosedRootNode, UnexpectedEndOfStream, UnknownEntityReference};
    let place = error.pos();
    let (at, cause) = if matches!(error, UnclosedRootNode | UnexpectedEndOfStream) {
        let last = body.floor_char_boundary(body.trim_end().len().saturating_sub(1));
        (
            last,
            "the text ends before its root element is closed".to_owned(),
        )
    } else {
        let lines = body.split_inclusive('\n').take(place.row as usize - 1);
        let line: usize = lines.map(str::len).sum();
        let before = body[line..].chars().take(place.col as usize - 1);
        let cause = error.to_string().replace(&format!(" at {place}"), "");
        (line + before.map(char::len_utf8).sum::<usize>(), cause)
    };
    let span = offset + at..offset + body.ceil_char_boundary(at + 1);
    Error {
        help: matches!(error, UnknownEntityReference(..))
            .then_some("entities are not expanded; write the value in place"),
        ..Error::new(format!("the XML is malformed: {cause}"), span)
    }
}

/// An element of a [`Document`]. Names match in any letter case, and spans count bytes of the
/// document's text.
#[derive(Debug, Clone, Copy)]
pub struct Element<'d> {
    node: Node<'d, 'd>,
    offset: usize,
}

/// An attribute of an [`Element`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attribute<'d> {
    /// Its name, as it is written.
    pub name: &'d str,
    /// Its value, with references such as `&amp;` resolved.
    pub value: &'d str,
    /// The bytes from its name to its closing quotation mark.
    pub span: Range<usize>,
}

impl<'d> Element<'d> {
    /// Its name, without the prefix of a namespace.
    pub fn name(self) -> &'d str {
        self.node.tag_name().name()
    }

    /// Whether it has this name.
    pub fn is(self, name: &str) -> bool {
        self.name().eq_ignore_ascii_case(name)
    }

    /// The bytes of its name.
    pub fn span(self) -> Range<usize> {
        let start = self.node.range().start + 1;
        let tag = &self.node.document().input_text()[start..];
        let length = tag.find(|c: char| c.is_ascii_whitespace() || matches!(c, '/' | '>'));
        self.in_text(start..start + length.unwrap_or(0))
    }

    /// The elements directly inside it.
    pub fn children(self) -> impl Iterator<Item = Self> {
        let elements = self.node.children().filter(Node::is_element);
        elements.map(move |node| Self { node, ..self })
    }

    /// Those of its children that have this name.
    pub fn children_named(self, name: &'d str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.is(name))
    }

    /// The pieces of text directly inside it that are not blank, each with its bytes.
    pub fn texts(self) -> impl Iterator<Item = (&'d str, Range<usize>)> {
        let texts = self.node.children().filter(Node::is_text);
        texts
            .filter_map(move |node| Some((node.text()?, self.in_text(node.range()))))
            .filter(|(text, _)| !text.trim().is_empty())
    }

    /// Its attributes, apart from those of a namespace, such as the location of a schema.
    pub fn attributes(self) -> impl Iterator<Item = Attribute<'d>> {
        let own = self.node.attributes().filter(|a| a.namespace().is_none());
        own.map(move |attribute| self.convert(attribute))
    }

    /// The attribute of this name.
    pub fn attribute(self, name: &str) -> Option<Attribute<'d>> {
        let mut all = self.node.attributes();
        let found = all.find(|attribute| attribute.name().eq_ignore_ascii_case(name))?;
        Some(self.convert(found))
    }

    /// The value of an attribute, without the spaces around it.
    pub fn get(self, name: &str) -> Option<&'d str> {
        self.attribute(name).map(|attribute| attribute.value.trim())
    }

    /// The bytes of an attribute, or of the element's name if it has no such attribute.
    pub fn span_of(self, name: &str) -> Range<usize> {
        self.attribute(name)
            .map_or_else(|| self.span(), |attribute| attribute.span)
    }

    fn convert(self, attribute: roxmltree::Attribute<'d, 'd>) -> Attribute<'d> {
        Attribute {
            name: attribute.name(),
            value: attribute.value(),
            span: self.in_text(attribute.range()),
        }
    }

    fn in_text(self, span: Range<usize>) -> Range<usize> {
        self.offset + span.start..self.offset + span.end
    }
}
