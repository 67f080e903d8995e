//! A quick look at a schema's text, since parsing every schema would cost more than the rest of a
//! body. It errs only towards `false`, which leads to the full reading.

use super::Demands;
use super::merge::BANNED;
use super::nodes::TYPES;
use super::strict::is_unusual;
use crate::names::is_property_name;

/// Whether the schema, which is valid JSON, surely needs no rewriting.
pub(super) fn is_acceptable(schema: &str, demands: Demands) -> bool {
    let mut scan = Scan { demands, ..Scan::default() };
    schema.starts_with('{') && scan.run(schema).is_some() && scan.is_complete()
}

#[derive(Default)]
struct Scan<'a> {
    demands: Demands,
    /// How many objects are open. Lists do not count, so a list of types belongs to its schema.
    depth: u32,
    /// A bit for each open object whose type is `array`, and for each that has `items`.
    arrays: u64,
    with_items: u64,
    /// The latest key, and the latest of the root.
    key: &'a str,
    root_key: &'a str,
    root_type: &'a str,
    has_properties: bool,
    definitions: Vec<(&'a str, &'a str)>,
    references: Vec<(&'a str, &'a str)>,
}

impl<'a> Scan<'a> {
    fn run(&mut self, schema: &'a str) -> Option<()> {
        let bytes = schema.as_bytes();
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            at += 1;
            match byte {
                b'"' => {
                    let end = string_end(bytes, at)?;
                    let text = schema.get(at..end)?;
                    at = end + 1;
                    match bytes.get(at..)?.trim_ascii_start() {
                        [b':', rest @ ..] => {
                            self.on_key(text, *rest.trim_ascii_start().first()?)?;
                        }
                        _ => self.on_string(text)?,
                    }
                }
                b'{' => self.depth = Some(self.depth + 1).filter(|&depth| depth < u64::BITS)?,
                b'}' => self.on_close()?,
                _ => {}
            }
        }
        Some(())
    }

    fn on_key(&mut self, key: &'a str, value_start: u8) -> Option<()> {
        self.key = key;
        let sound = match (key, value_start) {
            ("items", b'[') | ("exclusiveMinimum" | "exclusiveMaximum", b't' | b'f') => false,
            ("patternProperties", _) if self.demands.plain_patterns => false,
            ("items", b'{' | b't' | b'f') => {
                self.with_items |= 1 << self.depth;
                true
            }
            // Under `properties`, these words name arguments.
            ("default" | "const", _) | ("type" | "$ref", b'"') | ("type" | "required", b'[') => {
                true
            }
            ("type" | "required" | "$ref", start) => start == b'{' && self.depth > 1,
            ("properties", start) => start == b'{',
            (_, start) => start != b'n' && !key.bytes().any(|byte| byte == b'\\'),
        };
        let allowed = match (self.depth, self.root_key) {
            (1, _) => {
                self.root_key = key;
                self.has_properties |= key == "properties";
                !BANNED.contains(&key) && (key != "type" || value_start == b'"')
            }
            (2, "properties") => !self.demands.plain_names || is_property_name(key),
            (2, "$defs" | "definitions") => {
                self.definitions.push((self.root_key, key));
                true
            }
            _ => true,
        };
        (sound && allowed).then_some(())
    }

    fn on_string(&mut self, text: &'a str) -> Option<()> {
        match self.key {
            "type" => {
                self.arrays |= u64::from(text == "array") << self.depth;
                if self.depth == 1 {
                    self.root_type = text;
                }
                TYPES.contains(&text).then_some(())
            }
            "pattern" if self.demands.plain_patterns => {
                let may_be_unusual =
                    text.contains("\\u") || is_unusual(&text.replace("\\\\", "\\"));
                (!may_be_unusual).then_some(())
            }
            "$ref" => {
                self.references.push(text.strip_prefix("#/")?.split_once('/')?);
                (!text.contains(['~', '%']) && text.matches('/').count() == 2).then_some(())
            }
            _ => Some(()),
        }
    }

    fn on_close(&mut self) -> Option<()> {
        let bit = 1 << self.depth;
        let lacks_items = self.arrays & !self.with_items & bit != 0;
        self.arrays &= !bit;
        self.with_items &= !bit;
        self.depth = self.depth.checked_sub(1)?;
        self.key = "";
        (!lacks_items).then_some(())
    }

    fn is_complete(&mut self) -> bool {
        self.definitions.sort_unstable();
        self.root_type == "object"
            && self.has_properties
            && self.references.iter().all(|name| self.definitions.binary_search(name).is_ok())
    }
}

/// The offset of the quote that ends the string whose inside starts at `at`.
fn string_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at);
        }
        at += 2;
    }
}
