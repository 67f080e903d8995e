//! The note in clipped arguments, which must never be taken for their content.

const START: &str = "[… ";
const END: &str = " of this past call are not shown; never copy this note …]";

/// What stands for `count` characters or items in the arguments of a call that has already run.
pub fn omission(count: usize, unit: &str) -> String {
    format!("{START}{count} {unit}{END}")
}

/// Whether a model has copied such a note into a new call.
pub fn has_omission(arguments: &str) -> bool {
    arguments.contains(END.trim_end_matches(" …]"))
}
