//! Text for a terminal: headings and aligned columns.

use std::fmt::Write;

use anstyle::Style;

/// A report being written. It always holds styles, which printing removes where they do not belong.
#[derive(Debug, Default)]
pub struct Report(String);

impl Report {
    /// The text with its styles.
    pub fn styled(&self) -> &str {
        &self.0
    }

    /// The text without its styles.
    pub fn plain(&self) -> String {
        anstream::adapter::strip_str(&self.0).to_string()
    }

    /// Writes a heading.
    pub fn heading(&mut self, title: &str) {
        let gap = if self.0.is_empty() { "" } else { "\n" };
        self.line(format_args!("{gap}{}", styled(Style::new().bold(), title)));
    }

    /// Writes a line.
    pub fn line(&mut self, text: impl std::fmt::Display) {
        // Writing to a string cannot fail.
        let _ = writeln!(self.0, "{text}");
    }

    /// Writes rows under headings. A heading that starts with `>` aligns its column to the right.
    /// Only the last column may hold users' text, since its width does not matter.
    pub fn table<const N: usize>(
        &mut self,
        headings: [&str; N],
        rows: impl Iterator<Item = [String; N]>,
    ) {
        let titles = headings.map(|heading| heading.trim_start_matches('>').to_owned());
        let rows: Vec<_> = std::iter::once(titles).chain(rows).collect();
        let widths: [usize; N] = std::array::from_fn(|column| {
            rows.iter().map(|row| row[column].len()).max().unwrap_or(0).min(60)
        });
        for (number, row) in rows.iter().enumerate() {
            let cells = row.iter().zip(widths).zip(headings).map(|((cell, width), heading)| {
                if heading.starts_with('>') {
                    format!("  {cell:>width$}")
                } else {
                    format!("  {cell:width$}")
                }
            });
            let style = if number == 0 { Style::new().dimmed() } else { Style::new() };
            self.line(styled(style, cells.collect::<String>().trim_end()));
        }
    }
}

pub(crate) fn styled(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

/// `part` as a percentage of `whole`.
#[expect(clippy::cast_precision_loss, reason = "counts are far below 2^53")]
pub(crate) fn percent(part: usize, whole: usize) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

/// The same as text, such as `12.5%`.
pub fn share(part: usize, whole: usize) -> String {
    format!("{:.1}%", percent(part, whole))
}
