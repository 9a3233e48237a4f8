//! The attributes of one `task` element.

use std::borrow::Cow;

use gridloom_core::text::number::{explain_number, parse_real, to_whole};
use gridloom_core::{Interner, Label, Position};
use quick_xml::XmlVersion;
use quick_xml::events::BytesStart;
use quick_xml::events::attributes::Attribute;

use crate::record::{DEFAULT_ID, DEFAULT_USER};
use crate::{FIELDS, Malformed, Record};

const MOST_OTHER_ATTRIBUTES: usize = 64;

/// A start tag, and where its `<` stands.
pub(crate) struct Tag<'a> {
    pub(crate) element: &'a BytesStart<'a>,
    pub(crate) position: Position,
}

impl Tag<'_> {
    /// The attributes, with quick-xml's complaints turned into ours.
    #[inline]
    pub(crate) fn attributes(&self) -> impl Iterator<Item = Result<Attribute<'_>, Malformed>> {
        let mut attributes = self.element.attributes();
        attributes.with_checks(false);
        attributes.map(|attribute| {
            attribute.map_err(|_| {
                let expected = "attributes of the form name=\"value\"";
                Malformed::in_field(self.position, self.element.name().0, expected, self.element)
            })
        })
    }

    /// An attribute's value, with its references resolved.
    #[inline]
    pub(crate) fn value<'v>(&self, attribute: &Attribute<'v>) -> Result<Cow<'v, str>, Malformed> {
        let value = attribute.normalized_value(XmlVersion::Implicit1_0);
        value.map_err(|_| self.refuse(attribute, "text in which `&` is written `&amp;`"))
    }

    #[cold]
    fn refuse(&self, attribute: &Attribute<'_>, expected: &str) -> Malformed {
        let text: &str = self.element;
        let offset = attribute.key.0.as_ptr().addr() - text.as_ptr().addr();
        let position = self.position.after("<").after(&text[..offset]);
        Malformed::in_field(position, attribute.key.0, expected, &attribute.value)
    }

    #[inline]
    fn number(
        &self,
        attribute: &Attribute<'_>,
        index: usize,
        negatives: &mut Vec<(usize, f64)>,
    ) -> Result<Option<f64>, Malformed> {
        let number = match parse_real(attribute.value.as_bytes()) {
            Some(number) => number,
            None => match self.value(attribute)?.trim() {
                "" => return Ok(None),
                text => parse_real(text.as_bytes())
                    .ok_or_else(|| self.refuse(attribute, explain_number(text)))?,
            },
        };
        if number < 0.0 && number != -1.0 {
            negatives.push((index, number));
        }
        Ok((number >= 0.0).then_some(number))
    }

    /// Reads the tag as a task.
    #[inline]
    pub(crate) fn task(&self, names: &mut Interner) -> Result<Record, Malformed> {
        let mut task = Record::unnamed();
        let mut seen = [false; FIELDS.len()];
        for attribute in self.attributes() {
            let attribute = &attribute?;
            let Some(index) = field_index(attribute.key.0) else {
                self.keep_other(attribute, &mut task)?;
                continue;
            };
            if std::mem::replace(&mut seen[index], true) {
                return Err(self.refuse(attribute, "this attribute only once"));
            }
            let mut number = || self.number(attribute, index, &mut task.extras.negatives);
            match index {
                0 => task.id = Label::from(&*self.value(attribute)?),
                1 => task.arrival = number()?,
                2 => {
                    let code = |number| u32::try_from(to_whole(number)?).ok();
                    let refuse = || self.refuse(attribute, "a whole number below 2^32");
                    task.status = number()?.map(|n| code(n).ok_or_else(refuse)).transpose()?;
                }
                3 => task.computing_size = number()?,
                4 => task.communication_size = number()?,
                _ => task.user = names.label(&self.value(attribute)?),
            }
        }
        if !seen[0] {
            task.id = names.label(DEFAULT_ID);
        }
        if !seen[5] {
            task.user = names.label(DEFAULT_USER);
        }
        task.extras.negatives.sort_by_key(|&(index, _)| index);
        Ok(task)
    }

    #[cold]
    fn keep_other(&self, attribute: &Attribute<'_>, task: &mut Record) -> Result<(), Malformed> {
        let (name, others) = (attribute.key.0, &mut task.other_attributes);
        if !is_name(name) {
            return Err(self.refuse(attribute, "an attribute with an XML name"));
        }
        if others.iter().any(|(other, _)| other == name) {
            return Err(self.refuse(attribute, "this attribute only once"));
        }
        if others.len() == MOST_OTHER_ATTRIBUTES {
            return Err(self.refuse(attribute, "at most 64 attributes beside those of WMS"));
        }
        others.push((name.to_owned(), self.value(attribute)?.into_owned()));
        Ok(())
    }
}

#[inline]
pub(crate) fn field_index(name: &str) -> Option<usize> {
    FIELDS.iter().position(|field| *field == name).or_else(|| {
        let matches = |field: &&str| field.eq_ignore_ascii_case(name);
        FIELDS.iter().position(matches)
    })
}

pub(crate) fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && (name.bytes()).all(|byte| byte.is_ascii_alphanumeric() || b"_-.:".contains(&byte))
}
